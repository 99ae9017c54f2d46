//! Values for which Claude Code drops a whole settings file, in print mode without a word. The list is not complete.

use serde_json::Value;

/// A JSON pointer, what must be there in words, and the test for that.
type Expected = (&'static str, &'static str, fn(&Value) -> bool);

const SETTINGS: [Expected; 6] = [
    ("/env", "an object", Value::is_object),
    ("/model", "a string", Value::is_string),
    ("/permissions", "an object", Value::is_object),
    ("/permissions/allow", "a list", Value::is_array),
    ("/permissions/deny", "a list", Value::is_array),
    ("/disableAllHooks", "true or false", Value::is_boolean),
];

const ENTRY: [Expected; 4] = [
    ("/type", "a known type", |it| ["command", "http", "mcp_tool", "prompt", "agent"].iter().any(|known| it == known)),
    ("/command", "a string", Value::is_string),
    ("/timeout", "a number", Value::is_number),
    ("/onFailure", "\"block\" or \"continue\"", |it| it == "block" || it == "continue"),
];

/// The first such value, in words.
pub fn rejected_value(settings: &Value) -> Option<String> {
    let fault = |base: &str, (key, expected, holds): &Expected| {
        let pointer = format!("{base}{key}");
        settings.pointer(&pointer).filter(|value| !holds(value)).map(|_| format!("`{pointer}` is not {expected}"))
    };
    // A bad entry for Stop or PostToolUse costs only itself.
    let groups = settings["hooks"]["PreToolUse"].as_array().into_iter().flatten().enumerate();
    let mut entries = groups.flat_map(|(group, json)| {
        (0..json["hooks"].as_array().map_or(0, Vec::len)).map(move |it| format!("/hooks/PreToolUse/{group}/hooks/{it}"))
    });
    let in_settings = SETTINGS.iter().find_map(|expected| fault("", expected));
    in_settings.or_else(|| entries.find_map(|entry| ENTRY.iter().find_map(|expected| fault(&entry, expected))))
}
