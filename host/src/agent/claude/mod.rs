//! Claude Code, whose event shape is also the one that plugins see.

mod reply;

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

pub use reply::reply;

use super::{Scope, Setup, Switch};
use crate::hook::{Event, EventKind};

pub(super) const SETUP: Setup = Setup {
    name: "claude",
    title: "Claude Code",
    folder: (".claude", Some("CLAUDE_CONFIG_DIR")),
    files: &[
        (Scope::Local, ".claude/settings.local.json"),
        (Scope::Project, ".claude/settings.json"),
        (Scope::User, "settings.json"),
        (Scope::Managed, MANAGED[0]),
        (Scope::Managed, MANAGED[1]),
    ],
    events: None,
    grouped: true,
    timeout: ("timeout", Duration::from_secs(1), Duration::from_secs(600)),
    fail_closed: Some(("onFailure", || "block".into())),
    switches: &[
        Switch { key: "disableAllHooks", value: true, spares_managed: true, managed_only: false },
        MANAGED_ONLY,
    ],
    next_step: None,
};

/// Silences the hooks of every file but the managed ones.
pub const MANAGED_ONLY: Switch =
    Switch { key: "allowManagedHooksOnly", value: true, spares_managed: true, managed_only: true };

const MANAGED: [&str; 2] = if cfg!(target_os = "macos") {
    [
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.d/*.json",
    ]
} else {
    ["/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json"]
};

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

pub(super) fn harmless_events() -> Vec<(&'static str, EventKind)> {
    let harmless = EventKind::ALL.iter().filter(|kind| !NEVER_REGISTERED.contains(&kind.name));
    harmless.map(|kind| (kind.name, *kind)).collect()
}
