//! A tool's output: text to the other agents, and a shape of its own for each tool to Claude Code.

use serde_json::{Value, json};

use super::raw_object::RawObject;
use crate::model::{Output, shape};

/// Where an object holds what the model reads, in any agent's shape.
const TEXT_KEYS: [&str; 6] = ["text", "stdout", "stderr", "output", "file", "content"];

/// The text in an output's JSON. A part of unknown shape stays JSON, so that no hook misses what is in it.
pub fn text_of(json: &str) -> String {
    serde_json::from_str(json).map_or_else(|_| json.into(), |value| text_in(&value))
}

fn text_in(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) if TEXT_KEYS.iter().any(|key| members.contains_key(*key)) => {
            TEXT_KEYS.iter().filter_map(|key| members.get(*key)).collect()
        }
        Value::Null => Vec::new(),
        other => return other.to_string(),
    };
    // The keys in `structuredContent` are an MCP server's own, so all of it is kept, whatever they are called.
    let structured = value.get("structuredContent").filter(|json| !json.is_null()).map(Value::to_string);
    parts.into_iter().map(text_in).chain(structured).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn in_shape_of(tool: &str, input: &RawObject, text: &str) -> Value {
    match tool {
        "Bash" => json!({ "stdout": text, "stderr": "", "interrupted": false }),
        "Read" => json!({ "type": "text", "file": { "filePath": input.text("file_path"), "content": text } }),
        _ if tool.starts_with("mcp__") => json!([{ "type": "text", "text": text }]),
        _ => json!({ "content": text }),
    }
}

/// What the model is to read. It is never blank, which an agent would take for no replacement.
pub fn replacement(output: &Output) -> String {
    let text = match output {
        Output::Replaced(json) => text_of(json),
        Output::Withheld => shape::WITHHELD.into(),
    };
    if text.trim().is_empty() { "(no output)".into() } else { text }
}
