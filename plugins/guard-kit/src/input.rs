//! What a tool's input asks for.

use hookcell_sdk::Event;
use hookcell_tools::{Likeness, is_shell, stands_for};
use shell_analysis::Action;

pub enum Input {
    Command(String),
    Files(Action, Vec<String>),
    /// The tool runs no command and names no file.
    Harmless,
    /// The tool is one that the guards judge, and lacks what they read.
    Unknown,
}

impl Input {
    pub fn of(event: &Event) -> Self {
        if let Some(command) = event.command() {
            return Self::Command(command);
        }
        let has = |key| event.raw(&["tool_input", key]).is_some_and(|json| json != "null");
        let action = match event.tool_name().as_deref() {
            // Monitor can listen to a WebSocket in place of a command.
            Some("Monitor") if has("ws") && !has("command") => return Self::Harmless,
            Some(tool) if is_shell(tool) => return Self::Unknown,
            Some("Artifact" | "Projects") => return Self::uploads(event).unwrap_or(Self::Unknown),
            // Without a path it searches the working folder.
            Some("Grep") if !has("path") && !has("file_path") => return Self::Harmless,
            Some("Read" | "Grep") => Action::Read,
            Some("Write") => Action::Overwrite,
            Some(tool) if stands_for("Edit", tool, Likeness::SameAction) => Action::Edit,
            _ => return Self::Harmless,
        };
        event.file_path().map_or(Self::Unknown, |file| Self::Files(action, vec![file]))
    }

    /// These tools also have actions that send no file.
    fn uploads(event: &Event) -> Option<Self> {
        let mut files: Vec<String> = event.get(&["tool_input", "file_paths"]).ok()?.unwrap_or_default();
        for key in ["file_path", "local_path"] {
            files.extend(event.get::<String>(&["tool_input", key]).ok()?);
        }
        Some(Self::Files(Action::Copy, files))
    }
}
