//! Cursor, as its documentation describes it.

use std::time::Duration;

use super::{Scope, Setup};

pub(super) const SETUP: Setup = Setup {
    name: "cursor",
    title: "Cursor",
    folder: (".cursor", None),
    files: &[
        (Scope::Project, ".cursor/hooks.json"),
        (Scope::Project, ".claude/settings.local.json"),
        (Scope::Project, ".claude/settings.json"),
        (Scope::User, "hooks.json"),
        (Scope::User, "~/.claude/settings.json"),
        (
            Scope::Managed,
            if cfg!(target_os = "macos") {
                "/Library/Application Support/Cursor/hooks.json"
            } else {
                "/etc/cursor/hooks.json"
            },
        ),
    ],
    events: Some(&[
        ("preToolUse", "PreToolUse"),
        ("beforeSubmitPrompt", "UserPromptSubmit"),
        ("postToolUse", "PostToolUse"),
        ("postToolUseFailure", "PostToolUseFailure"),
        ("stop", "Stop"),
        ("subagentStop", "SubagentStop"),
        ("sessionStart", "SessionStart"),
        ("sessionEnd", "SessionEnd"),
        ("preCompact", "PreCompact"),
    ]),
    grouped: false,
    timeout: ("timeout", Duration::from_secs(1), Duration::from_secs(60)),
    fail_closed: Some(("failClosed", || true.into())),
    switches: &[],
    next_step: None,
};
