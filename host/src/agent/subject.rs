//! Makes sure that a tool call shows the hooks what it acts on. A call that hides this would pass every guard.

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Event, text};

/// The key of the text that says what each tool acts on. Nothing else is required, so other keys may come and go.
const SUBJECTS: [(&str, &str); 8] = [
    ("Bash", "command"),
    ("PowerShell", "command"),
    ("Read", "file_path"),
    ("Write", "file_path"),
    ("Edit", "file_path"),
    ("MultiEdit", "file_path"),
    ("NotebookEdit", "notebook_path"),
    ("WebFetch", "url"),
];

/// The keys under which agents commonly put a command or a file.
const TELLING_KEYS: [&str; 12] = [
    "command",
    "commands",
    "cmd",
    "command_line",
    "file_path",
    "filePath",
    "path",
    "paths",
    "absolute_path",
    "target_file",
    "patch",
    "patchText",
];

const MAX_NAME_BYTES: usize = 80;

/// Fails for a call that names no tool, or a known tool without its subject.
pub fn require(event: &Event) -> Result<()> {
    if !is_before_tool(event) {
        return Ok(());
    }
    let tool = event.tool_name().filter(|tool| !tool.is_empty());
    let tool = tool.context("the call cannot be judged: the event has no `tool_name`")?;
    if let Some((_, key)) = SUBJECTS.iter().find(|(known, _)| *known == tool) {
        let is_text = event.field(&["tool_input", key]).is_some_and(|json| json.starts_with('"'));
        ensure!(is_text, "this call of {tool} cannot be judged: its input has no text under `{key}`");
    }
    Ok(())
}

/// Fails for an unknown tool that takes a command or a file. It may be the shell or the editor of an unknown agent.
pub fn refuse_unknown_tool(event: &Event) -> Result<()> {
    let Some(tool) = event.tool_name().filter(|_| is_before_tool(event)) else { return Ok(()) };
    if hookcell_tools::BUILT_IN.contains(&&*tool) || hookcell_tools::is_in_table(&tool) || tool.starts_with("mcp__") {
        return Ok(());
    }
    if let Some(key) = TELLING_KEYS.iter().find(|key| event.field(&["tool_input", key]).is_some()) {
        bail!(
            "this call cannot be judged: hookcell knows neither the agent that sent it nor the tool `{}`, which takes \
             a `{key}`. Run `hookcell install --agent NAME` for a supported agent, or keep any other from loading \
             hookcell's entries",
            text::clean(&tool, MAX_NAME_BYTES)
        );
    }
    Ok(())
}

/// A PermissionRequest is left out. Its call has been judged already, and agents describe it in forms of their own.
fn is_before_tool(event: &Event) -> bool {
    event.name() == "PreToolUse"
}
