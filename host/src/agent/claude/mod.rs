//! Claude Code, whose event shape is also the one that plugins see.

mod reply;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

pub use reply::reply;

use super::TIMEOUT_SECONDS;
use crate::hook::{Event, EventKind, Role};

/// Worktree hooks replace the client's own handling, and MessageDisplay fires for every few lines of text.
const NEVER_REGISTERED: [&str; 3] = ["WorktreeCreate", "WorktreeRemove", "MessageDisplay"];

/// Reads a payload. `expected` is the name that the settings entry gave, which stands in for a missing one.
pub fn read(payload: Vec<u8>, expected: Option<&str>) -> Result<Event> {
    let event = Event::parse(payload)?;
    match expected {
        _ if !event.name().is_empty() => Ok(event),
        Some(name) => event.with_field("hook_event_name", &Value::from(name).to_string()),
        None => bail!("the event has no `hook_event_name`"),
    }
}

pub fn user_settings(home: &Path) -> PathBuf {
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    moved.map_or_else(|| home.join(".claude"), PathBuf::from).join("settings.json")
}

pub fn local_settings(root: &Path) -> PathBuf {
    root.join(".claude/settings.local.json")
}

/// An entry for each event that a plugin can use without harm. `program` is quoted for the shell.
pub fn entries(program: &str) -> Vec<(&'static str, Value)> {
    let entry = |kind: &EventKind| {
        // The arguments stay in `command`: other agents read this file too, and drop `args`.
        let command = format!("{program} run --event {}", kind.name);
        let mut entry = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
        if kind.role == Role::Guarded {
            entry["onFailure"] = "block".into();
        }
        (kind.name, json!({ "hooks": [entry] }))
    };
    EventKind::ALL.iter().filter(|kind| !NEVER_REGISTERED.contains(&kind.name)).map(entry).collect()
}
