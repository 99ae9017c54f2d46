//! Keeps a replaced tool output in the tool's own shape. The agent drops one of any other shape without a word,
//! and sends the model the original.

use std::mem::discriminant;

use serde_json::{Value, json};

use super::Event;

pub const WITHHELD: &str = "[withheld by hookcell: a hook that checks this output failed]";

/// Members that say which form an output has, and hold nothing else.
const TAGS: [&str; 5] = ["type", "status", "mode", "cell_type", "edit_mode"];

/// `replacement`, with blanks for the members that it left out. An error says where its shape differs.
pub fn conform(event: &Event, replacement: String) -> Result<String, String> {
    let Some(original) = fixed_shape(event) else { return Ok(replacement) };
    let mut replacement = serde_json::from_str(&replacement).map_err(|error| error.to_string())?;
    fill(&original, &mut replacement, "tool_response")?;
    Ok(replacement.to_string())
}

/// An output that holds only a notice.
pub fn withheld(event: &Event) -> Value {
    if event.tool_name().as_deref() == Some("Read") {
        // An image or a PDF has no place for text.
        let file = json!({ "filePath": event.file_path().unwrap_or_default(), "content": WITHHELD, "numLines": 1, "startLine": 1, "totalLines": 1 });
        return json!({ "type": "text", "file": file });
    }
    match fixed_shape(event) {
        Some(shape) => blank("", &shape, WITHHELD),
        None => json!([{ "type": "text", "text": WITHHELD }]),
    }
}

/// The tool's output, unless it is an MCP tool's, which may be anything.
fn fixed_shape(event: &Event) -> Option<Value> {
    event.tool_name().filter(|name| !name.starts_with("mcp__"))?;
    serde_json::from_str(&event.field(&["tool_response"])?).ok()
}

fn fill(original: &Value, replacement: &mut Value, place: &str) -> Result<(), String> {
    match (original, replacement) {
        (Value::Object(original), Value::Object(replacement)) => original.iter().try_for_each(|(key, value)| {
            fill(value, replacement.entry(key).or_insert_with(|| blank(key, value, "")), &format!("{place}.{key}"))
        }),
        (original, replacement) if original.is_null() || discriminant(original) == discriminant(replacement) => Ok(()),
        _ => Err(format!("`{place}` must keep its type")),
    }
}

/// `value` with `filler` for each of its texts. A list keeps one item, if there is a filler to show in it.
fn blank(key: &str, value: &Value, filler: &str) -> Value {
    match value {
        Value::String(text) if !text.is_empty() && !TAGS.contains(&key) => filler.into(),
        Value::Array(_) if filler.is_empty() => json!([]),
        Value::Array(items) => items.iter().take(1).map(|item| blank("", item, filler)).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), blank(key, value, filler))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bash_output() -> Event {
        let response = json!({ "stdout": "secret", "stderr": "secret", "interrupted": false });
        Event::parse(json!({ "tool_name": "Bash", "tool_response": response }).to_string().into()).unwrap()
    }

    #[test]
    fn members_left_out_are_blanked_and_not_copied() {
        let conformed = conform(&bash_output(), r#"{"stdout":"masked"}"#.into());
        assert_eq!(conformed.as_deref(), Ok(r#"{"stdout":"masked","stderr":"","interrupted":false}"#));
    }

    #[test]
    fn another_shape_is_refused() {
        assert!(conform(&bash_output(), r#""masked""#.into()).is_err());
        assert!(conform(&bash_output(), r#"{"stdout":1}"#.into()).unwrap_err().contains("tool_response.stdout"));
    }

    #[test]
    fn withholding_keeps_the_shape_and_no_text() {
        assert_eq!(withheld(&bash_output()), json!({ "stdout": WITHHELD, "stderr": WITHHELD, "interrupted": false }));
    }
}
