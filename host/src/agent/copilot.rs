//! GitHub's Copilot CLI.

use std::time::Duration;

use super::{Scope, Setup, Switch};

pub(super) const SETUP: Setup = Setup {
    name: "copilot",
    title: "Copilot CLI",
    folder: (".copilot", Some("COPILOT_HOME")),
    files: &[
        (Scope::Local, ".github/copilot/settings.local.json"),
        (Scope::Local, ".claude/settings.local.json"),
        (Scope::Project, ".github/hooks/*.json"),
        (Scope::Project, ".github/copilot/settings.json"),
        (Scope::Project, ".claude/settings.json"),
        (Scope::User, "hooks/hookcell.json"),
        (Scope::User, "hooks/*.json"),
        (Scope::User, "settings.json"),
        (Scope::Managed, "/etc/github-copilot/policy.d/hookcell.json"),
        (Scope::Managed, "/etc/github-copilot/policy.d/*.json"),
    ],
    events: Some(&[
        ("PreToolUse", "PreToolUse"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("PostToolUse", "PostToolUse"),
        ("PostToolUseFailure", "PostToolUseFailure"),
        ("Stop", "Stop"),
        ("SubagentStop", "SubagentStop"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("PreCompact", "PreCompact"),
    ]),
    grouped: false,
    timeout: ("timeoutSec", Duration::from_secs(1), Duration::from_secs(30)),
    fail_closed: None,
    switches: &[Switch { key: "disableAllHooks", value: true, spares_managed: true, managed_only: false }],
    next_step: None,
};
