//! OpenAI's Codex CLI.

use std::time::Duration;

use super::{Scope, Setup};

pub(super) const SETUP: Setup = Setup {
    name: "codex",
    title: "Codex",
    folder: (".codex", Some("CODEX_HOME")),
    files: &[
        (Scope::Project, ".codex/hooks.json"),
        (Scope::User, "hooks.json"),
        (Scope::Managed, "/etc/codex/hooks.json"),
    ],
    events: Some(&[
        ("PreToolUse", "PreToolUse"),
        ("PermissionRequest", "PermissionRequest"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("PostToolUse", "PostToolUse"),
        ("Stop", "Stop"),
        ("SubagentStop", "SubagentStop"),
        ("SessionStart", "SessionStart"),
        ("SubagentStart", "SubagentStart"),
        ("PreCompact", "PreCompact"),
        ("PostCompact", "PostCompact"),
        ("SessionEnd", "SessionEnd"),
    ]),
    grouped: true,
    timeout: ("timeout", Duration::from_secs(1), Duration::from_secs(600)),
    fail_closed: Some(("onFailure", || "block".into())),
    switches: &[],
    next_step: Some(
        "Codex skips a hook until you have reviewed it: start Codex, enter /hooks and trust hookcell's entries.",
    ),
};
