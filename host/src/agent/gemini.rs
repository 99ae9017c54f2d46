//! Google's Gemini CLI.

use std::time::Duration;

use super::{Scope, Setup, Switch};

pub(super) const SETUP: Setup = Setup {
    name: "gemini",
    title: "Gemini CLI",
    folder: (".gemini", None),
    files: &[
        (Scope::Project, ".gemini/settings.json"),
        (Scope::User, "settings.json"),
        (
            Scope::Managed,
            if cfg!(target_os = "macos") {
                "/Library/Application Support/GeminiCli/settings.json"
            } else {
                "/etc/gemini-cli/settings.json"
            },
        ),
    ],
    events: Some(&[
        ("BeforeTool", "PreToolUse"),
        ("BeforeAgent", "UserPromptSubmit"),
        ("AfterTool", "PostToolUse"),
        ("AfterAgent", "Stop"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("Notification", "Notification"),
        ("PreCompress", "PreCompact"),
    ]),
    grouped: true,
    timeout: ("timeout", Duration::from_millis(1), Duration::from_secs(60)),
    fail_closed: None,
    switches: &[Switch { key: "hooksConfig.enabled", value: false, spares_managed: false, managed_only: false }],
    next_step: None,
};
