//! OpenAI's Codex CLI.

use std::time::Duration;

use anyhow::Result;

use super::draft::{Draft, Tools};
use super::printed::Printed;
use super::reply::Abilities;
use super::{Reply, SettingsScope, Setup, output, patch};
use crate::model::{Answer, Event};

pub(super) const SETUP: Setup = Setup {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    moved_by: Some(("CODEX_HOME", "")),
    files: &[
        (SettingsScope::Project, ".codex/hooks.json"),
        (SettingsScope::User, "hooks.json"),
        (SettingsScope::Managed, "/etc/codex/hooks.json"),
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
    other_events: &[],
    fields: &[],
    grouped: true,
    command_key: "command",
    exec_key: None,
    shell: r#""${SHELL:-/bin/sh}""#,
    timeout: ("timeout", Duration::from_secs(1), Duration::from_secs(600)),
    fail_closed: Some(("onFailure", || "block".into())),
    switches: &[],
    next_step: Some(
        "Codex skips a hook until you have reviewed it: start Codex, enter /hooks and trust hookcell's entries.",
    ),
};

pub(super) const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &["UserPromptSubmit", "SessionStart", "Stop", "SubagentStop", "PreCompact", "PostCompact"],
    context_on: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart"],
    blocks_compaction: true,
};

const TOOLS: Tools = &[
    ("view_image", "Read", &[("path", "file_path")]),
    ("spawn_agent", "Agent", &[("message", "prompt"), ("agent_type", "subagent_type")]),
];

pub(super) fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "apply_patch" => patch::add(draft, &draft.input.text("command").unwrap_or_default()),
        "Bash" => patch::add_from_command(draft),
        _ => Ok(()),
    }
}

/// A key that Codex does not expect on the event voids the whole answer.
pub(super) fn reply(name: &str, answer: Answer) -> Reply {
    let denial = answer.verdict.denial();
    let specific = Printed::default().with_lines("additionalContext", &answer.context);
    let printed = Printed::default().with_lines("systemMessage", &answer.messages).with_halt(answer.halt.as_deref());
    let (printed, specific) = match name {
        // Here `allow` only carries a new input. It approves nothing, and alone it is an error.
        "PreToolUse" => {
            let decision = denial.and(Some("deny")).or(answer.input.as_ref().and(Some("allow")));
            let specific = specific.with("permissionDecision", decision).with("permissionDecisionReason", denial);
            (printed, specific.with_json("updatedInput", answer.input.as_deref()))
        }
        "PermissionRequest" => {
            let decision = denial.map(|reason| serde_json::json!({ "behavior": "deny", "message": reason }));
            (printed, specific.with("decision", decision))
        }
        // The reason takes the output's place.
        "PostToolUse" => (printed.with_block(answer.output.as_ref().map(output::replacement).as_deref()), specific),
        "PreCompact" => (printed.with_halt(denial), specific),
        _ => (printed.with_block(denial), specific),
    };
    printed.with_specific(name, specific).reply()
}
