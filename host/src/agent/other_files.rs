//! Reads the files with hooks or switches that hookcell never edits.

use std::path::Path;

use jsonc_parser::JsonValue;
use serde_json::Value;

use super::{Agent, LoadedFile};
use crate::model::text;
use crate::store::{BaseFolders, files};

impl Agent {
    /// Those of its profile's `other_files` that can be read, in that order.
    pub fn load_other_files(self, bases: BaseFolders) -> Vec<LoadedFile> {
        let mut loaded: Vec<LoadedFile> = Vec::new();
        for &(scope, file) in self.profile().other_files {
            for path in self.existing(scope, file, bases) {
                if loaded.iter().all(|known| known.path != path)
                    && let Some(json) = read(&path)
                {
                    loaded.push(LoadedFile { scope, path, json: self.adapter().in_usual_shape(json) });
                }
            }
        }
        loaded
    }
}

/// TOML, or JSON with the comments and trailing commas that an editor's settings have.
fn read(path: &Path) -> Option<Value> {
    let text = files::read_text(path).ok()??;
    let text = text::without_bom(&text);
    if path.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(text).ok();
    }
    jsonc_parser::parse_to_value(text, &Default::default()).ok()?.map(plain_json)
}

fn plain_json(value: JsonValue) -> Value {
    match value {
        JsonValue::String(text) => text.into(),
        JsonValue::Number(digits) => digits.parse().unwrap_or_default(),
        JsonValue::Boolean(flag) => flag.into(),
        JsonValue::Object(members) => members.into_iter().map(|(key, value)| (key, plain_json(value))).collect(),
        JsonValue::Array(items) => items.into_iter().map(plain_json).collect(),
        JsonValue::Null => Value::Null,
    }
}
