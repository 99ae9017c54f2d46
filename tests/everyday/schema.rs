//! The JSON Schema under `docs/` follows the config's types.

use std::fs;

use crate::harness::{repository, scratch};

#[test]
fn the_committed_schema_is_current() {
    let (committed, fresh) = (repository().join("docs/hookcell.schema.json"), scratch().join("hookcell.schema.json"));
    let schema = serde_json::to_string_pretty(&hookcell::config::schema()).unwrap() + "\n";
    fs::write(&fresh, &schema).unwrap();
    let is_current = fs::read_to_string(&committed).is_ok_and(|text| text.lines().eq(schema.lines()));
    assert!(is_current, "the config's types have changed; run: cp {} {}", fresh.display(), committed.display());
}
