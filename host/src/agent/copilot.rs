//! GitHub's Copilot CLI.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::draft::{Draft, Tools};
use super::fields::{Keys, RawObject};
use super::printed::Printed;
use super::reply::Abilities;
use super::{Reply, SettingsScope, Setup, Switch, output, patch};
use crate::model::{Answer, Event};

pub(super) const SETUP: Setup = Setup {
    name: "copilot",
    title: "Copilot CLI",
    folder: ".copilot",
    moved_by: Some(("COPILOT_HOME", "")),
    files: &[
        (SettingsScope::Local, ".github/copilot/settings.local.json"),
        (SettingsScope::Local, ".claude/settings.local.json"),
        (SettingsScope::Project, ".github/hooks/*.json"),
        (SettingsScope::Project, ".github/copilot/settings.json"),
        (SettingsScope::Project, ".claude/settings.json"),
        (SettingsScope::User, "hooks/hookcell.json"),
        (SettingsScope::User, "hooks/*.json"),
        (SettingsScope::User, "settings.json"),
        (SettingsScope::Managed, "/etc/github-copilot/policy.d/hookcell.json"),
        (SettingsScope::Managed, "/etc/github-copilot/policy.d/*.json"),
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
    other_events: &[
        ("preToolUse", "PreToolUse"),
        ("permissionRequest", "PermissionRequest"),
        ("userPromptSubmitted", "UserPromptSubmit"),
        ("postToolUse", "PostToolUse"),
        ("postToolUseFailure", "PostToolUseFailure"),
        ("agentStop", "Stop"),
        ("subagentStop", "SubagentStop"),
        ("subagentStart", "SubagentStart"),
        ("preCompact", "PreCompact"),
        ("notification", "Notification"),
        ("sessionStart", "SessionStart"),
        ("sessionEnd", "SessionEnd"),
    ],
    fields: &[
        ("sessionId", "session_id"),
        ("transcriptPath", "transcript_path"),
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("toolInput", "tool_input"),
        ("toolResult", "tool_response"),
        ("tool_result", "tool_response"),
    ],
    grouped: false,
    // In a policy file `command` is not read, and the entry would then block every prompt.
    command_key: "bash",
    exec_key: Some("exec"),
    shell: "bash",
    timeout: ("timeoutSec", Duration::from_secs(1), Duration::from_secs(30)),
    fail_closed: None,
    switches: &[Switch { key: "disableAllHooks", value: true, spares_managed: true, managed_only: false }],
    next_step: None,
};

pub(super) const ABILITIES: Abilities = Abilities {
    asks: true,
    halts_on: &[],
    context_on: &[
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "UserPromptSubmit",
        "SessionStart",
        "SubagentStart",
    ],
    blocks_compaction: false,
};

const FILE: Keys =
    &[("path", "file_path"), ("file_text", "content"), ("old_str", "old_string"), ("new_str", "new_string")];

/// Most events name a tool as Claude Code does, and some as Copilot does. The input has Copilot's keys in both.
const TOOLS: Tools = &[
    ("bash", "Bash", &[]),
    ("Read", "Read", FILE),
    ("view", "Read", FILE),
    ("Write", "Write", FILE),
    ("create", "Write", FILE),
    ("Edit", "Edit", FILE),
    ("edit", "Edit", FILE),
    ("str_replace_editor", "Edit", FILE),
    ("apply_patch", "Edit", FILE),
    ("Grep", "Grep", &[("paths", "path")]),
    ("grep", "Grep", &[("paths", "path")]),
    ("rg", "Grep", &[("paths", "path")]),
    ("Glob", "Glob", &[("paths", "path")]),
    ("glob", "Glob", &[("paths", "path")]),
    ("web_fetch", "WebFetch", &[]),
    ("Agent", "Agent", &[("agent_type", "subagent_type")]),
    ("task", "Agent", &[("agent_type", "subagent_type")]),
];

pub(super) fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    if let Some(result) = draft.output.as_deref().and_then(|json| RawObject::parse(json).ok()) {
        draft.output = result.raw("text_result_for_llm").or(result.raw("textResultForLlm")).map(String::from);
    }
    if draft.name() == "SessionStart" && draft.event.text("source").is_some_and(|source| source == "new") {
        draft.event.set("source", "startup");
    }
    // Only an MCP tool has a hyphen: `server-tool`. Servers' names have them far more often than tools' do.
    if let Some((server, tool)) = draft.tool.rsplit_once('-') {
        draft.tool = format!("mcp__{server}__{tool}");
    }
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "Bash" => patch::add_from_command(draft),
        "Grep" | "Glob" => draft.add_each("path", draft.input.texts("path")),
        "Edit" => add_edit(draft),
        _ => Ok(()),
    }
}

/// Three tools go by this name: `edit`, `apply_patch` and `str_replace_editor`, which also creates files.
fn add_edit(draft: &mut Draft) -> Result<()> {
    if draft.input.has("content") && !draft.input.has("new_string") {
        draft.tool = "Write".into();
    }
    if draft.input.has("file_path") {
        draft.add_own()?;
    }
    ["input", "patch"].into_iter().try_for_each(|key| draft.input.text(key).map_or(Ok(()), |it| patch::add(draft, &it)))
}

pub(super) fn reply(name: &str, answer: Answer) -> Reply {
    let denial = answer.verdict.denial();
    let printed = Printed::default().with_lines("additionalContext", &answer.context);
    let printed = match name {
        "PreToolUse" => printed.with_permission(&answer.verdict).with_json("modifiedArgs", answer.input.as_deref()),
        "PermissionRequest" => printed.with("behavior", denial.and(Some("deny"))).with("message", denial),
        "PostToolUse" => {
            let result = |output| json!({ "resultType": "success", "textResultForLlm": output::replacement(output) });
            printed.with("modifiedResult", answer.output.as_ref().map(result))
        }
        _ => printed.with_block(denial),
    };
    // It has no `systemMessage`, but shows these lines.
    let shown =
        answer.messages.iter().map(|message| format!("{}\n", json!({ "type": "progress", "message": message })));
    Reply { stdout: shown.chain([printed.reply().stdout]).collect(), ..Reply::default() }
}
