use std::path::Path;

use serde_json::Value;

use crate::model::text;
use crate::store::files;

/// One of an agent's JSON files. Null if the file cannot be read.
pub fn read_json(path: &Path) -> Value {
    let text = files::read_text(path).ok().flatten().unwrap_or_default();
    serde_json::from_str(text::without_bom(&text)).unwrap_or_default()
}
