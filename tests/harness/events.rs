//! Events as the real client sends them, from `tests/events/`.

use std::fs;

use serde_json::{Value, json};

use super::repository;

/// The captured event in `NAME.json`.
pub fn named(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repository().join(format!("tests/events/{name}.json"))).unwrap()).unwrap()
}

pub fn all() -> Vec<Value> {
    let files = fs::read_dir(repository().join("tests/events")).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|file| file.to_str()?.strip_suffix(".json").map(named)).collect()
}

pub fn pre_tool_use(tool: &str, input: Value) -> Value {
    with(named("PreToolUse.Bash"), json!({ "tool_name": tool, "tool_input": input }))
}

pub fn bash(command: &str) -> Value {
    pre_tool_use("Bash", json!({ "command": command }))
}

/// `event` with some top-level fields replaced.
pub fn with(mut event: Value, fields: Value) -> Value {
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}
