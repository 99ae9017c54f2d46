//! A tool's output: text to the other agents, and a shape of its own for each tool to Claude Code.

use serde_json::{Map, Value, json};

use super::raw_object::RawObject;
use crate::model::{Output, shape};

/// Where an object holds what the model reads, in any agent's shape.
const TEXT_KEYS: [&str; 6] = ["text", "stdout", "stderr", "output", "file", "content"];

/// The members beside those that only say what the text is.
const LABELS: [&str; 3] = ["type", "filePath", "mimeType"];

/// The text in an output's JSON. A part of unknown shape stays JSON, so that no hook misses what is in it.
pub fn text_of(json: &str) -> String {
    serde_json::from_str(json).map_or_else(|_| json.into(), |value| text_in(&value))
}

fn text_in(value: &Value) -> String {
    let mut parts: Vec<_> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(text_in).collect(),
        Value::Object(members) if TEXT_KEYS.iter().any(|key| members.contains_key(*key)) => {
            let texts = TEXT_KEYS.iter().filter_map(|key| members.get(*key)).map(text_in);
            texts.chain(beside_the_text(members)).collect()
        }
        Value::Null => Vec::new(),
        other => return other.to_string(),
    };
    parts.retain(|text| !text.is_empty());
    parts.join("\n")
}

/// The other members that can hold text, as JSON. They keep their keys, by which a hook may tell a password.
fn beside_the_text(members: &Map<String, Value>) -> Option<String> {
    let mut others = Map::new();
    for (key, value) in members {
        let can_hold_text = value.is_string() || value.is_array() || value.is_object();
        if can_hold_text && !TEXT_KEYS.contains(&&**key) && !LABELS.contains(&&**key) {
            others.insert(key.clone(), value.clone());
        }
    }
    (!others.is_empty()).then(|| Value::from(others).to_string())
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
