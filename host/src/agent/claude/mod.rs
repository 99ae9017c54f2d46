//! Claude Code, whose event shape is also the one that plugins see.

mod rejection;
mod reply;

use std::time::Duration;

pub(super) use rejection::rejected_value;
pub(super) use reply::reply;

use super::{SettingsScope, Setup, Switch};
use crate::model::EventKind;
use crate::platform::linux_or_macos;

pub(super) const SETUP: Setup = Setup {
    name: "claude",
    title: "Claude Code",
    folder: ".claude",
    moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
    files: &[
        (SettingsScope::Local, ".claude/settings.local.json"),
        (SettingsScope::Project, ".claude/settings.json"),
        (SettingsScope::User, "settings.json"),
        (SettingsScope::Managed, MANAGED[0]),
        (SettingsScope::Managed, MANAGED[1]),
    ],
    events: None,
    other_events: &[],
    fields: &[],
    grouped: true,
    command_key: "command",
    exec_key: Some("command"),
    shell: "/bin/sh",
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

const MANAGED: [&str; 2] = linux_or_macos(
    ["/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json"],
    [
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.d/*.json",
    ],
);

/// Worktree hooks replace the client's own handling, and MessageDisplay fires for every few lines of text.
const NEVER_REGISTERED: [&str; 3] = ["WorktreeCreate", "WorktreeRemove", "MessageDisplay"];

pub(super) fn harmless_events() -> Vec<(&'static str, EventKind)> {
    let harmless = EventKind::ALL.iter().filter(|kind| !NEVER_REGISTERED.contains(&kind.name));
    harmless.map(|kind| (kind.name, *kind)).collect()
}
