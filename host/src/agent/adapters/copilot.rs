//! GitHub's Copilot CLI.

use std::env;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::abilities::Abilities;
use crate::agent::adapter::{Adapter, Clue};
use crate::agent::draft::{Draft, Tools, Translation};
use crate::agent::profile::{FolderVariable, Profile, Switch, TimeoutKey};
use crate::agent::question::Question;
use crate::agent::raw_object::{Keys, RawObject};
use crate::agent::reply_json::ReplyJson;
use crate::agent::{NativeAnswer, NativeReply, SettingsScope, output, patch};
use crate::model::{Answer, Event, Reply};

pub(super) const PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    command_variables: &["COPILOT_CLI"],
    folder: ".copilot",
    moved_by: Some(FolderVariable { name: "COPILOT_HOME", below: "" }),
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
    other_files: &[
        (SettingsScope::User, "installed-plugins/*/*/hooks.json"),
        (SettingsScope::User, "installed-plugins/*/*/hooks/hooks.json"),
    ],
    settings_have_comments: true,
    events: &[
        ("PreToolUse", "PreToolUse"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("PostToolUse", "PostToolUse"),
        ("PostToolUseFailure", "PostToolUseFailure"),
        ("Stop", "Stop"),
        ("SubagentStop", "SubagentStop"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("PreCompact", "PreCompact"),
    ],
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
    format_version: Some(1),
    // In a policy file `command` is not read, and the entry would then block every prompt.
    command_key: "bash",
    exec_key: Some("exec"),
    shell: "bash",
    timeout: TimeoutKey { key: "timeoutSec", unit: Duration::from_secs(1), default: Duration::from_secs(30) },
    fail_closed: None,
    switches: &[Switch::flag("disableAllHooks")],
};

const ABILITIES: Abilities = Abilities {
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
    would_keep_more: None,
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

pub struct Copilot;

impl Adapter for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        payload.field(&["timestamp"])?;
        Some(if has_started_us() { Clue::Shape } else { Clue::Possible })
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    /// Its bash would read this file first, and whatever that printed would void the reply.
    fn entry_variables(&self, _scope: SettingsScope) -> Option<Value> {
        Some(json!({ "BASH_ENV": "" }))
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        // An entry that is written by hand may leave this set. Its file could void an ask, which no exit code stands for.
        let asks = env::var_os("BASH_ENV").is_none_or(|file| file.is_empty());
        reply(question.event_name, Abilities { asks, ..ABILITIES }.fit(question, answer.clone()))
    }

    fn find_answer(&self, stdout: &[u8], _stderr: &[u8]) -> Option<NativeAnswer> {
        let lines = stdout.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_progress(line));
        NativeAnswer::parse(&lines.collect::<Vec<_>>().concat())
    }

    fn add_message(&self, question: &Question, reply: &mut NativeReply, message: &str) {
        let shown = self.reply(question, &Answer::notice(message.into())).stdout;
        reply.stdout.splice(..0, shown.bytes());
    }

    /// In a file of hooks alone, which has a version, a switch reaches only that file's hooks.
    fn heeds_switches_in(&self, settings: &Value) -> bool {
        !settings["version"].is_number() || PROFILE.has_our_entry(settings)
    }
}

/// Its payloads have no mark of their own, but it sets this for each hook.
fn has_started_us() -> bool {
    env::var_os("COPILOT_PROJECT_DIR").is_some()
}

/// Whether Copilot would show this line to the user, and leave it out of the answer.
fn is_progress(line: &[u8]) -> bool {
    NativeAnswer::parse(line).is_some_and(|line| line.text("type").as_deref() == Some("progress"))
}

fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    if let Some(result) = draft.output.as_deref().and_then(|json| RawObject::parse(json).ok())
        && let Some(for_model) = result.raw("text_result_for_llm").or(result.raw("textResultForLlm"))
    {
        draft.output = Some(for_model.into());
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
    for key in ["input", "patch"] {
        if let Some(text) = draft.input.text(key) {
            patch::add(draft, &text)?;
        }
    }
    Ok(())
}

fn reply(name: &str, answer: Answer) -> Reply {
    let denial = answer.verdict.denial();
    let json = ReplyJson::default().with_lines("additionalContext", &answer.context);
    let json = match name {
        "PreToolUse" => json.with_permission(&answer.verdict).with_json("modifiedArgs", answer.input.as_deref()),
        "PermissionRequest" => json.with("behavior", denial.map(|_| "deny")).with("message", denial),
        "PostToolUse" => {
            let result = |output| json!({ "resultType": "success", "textResultForLlm": output::replacement(output) });
            json.with("modifiedResult", answer.output.as_ref().map(result))
        }
        // With no folder open, VS Code's prompts and stops look like Copilot's. It reads other keys, and one value only.
        _ if denial.is_some() && !has_started_us() => {
            let specific = ReplyJson::default().with_block(denial);
            let json = json.with_block(denial).with_lines("systemMessage", &answer.messages);
            let json =
                if name == "UserPromptSubmit" { json.with_halt(denial) } else { json.with_specific(name, specific) };
            return json.reply();
        }
        _ => json.with_block(denial),
    };
    // Copilot has no `systemMessage`, but shows these lines.
    let shown =
        answer.messages.iter().map(|message| format!("{}\n", json!({ "type": "progress", "message": message })));
    let reply = Reply { stdout: shown.chain([json.reply().stdout]).collect(), ..Reply::default() };
    // On any other event Copilot takes exit code 2 for a warning.
    reply.blocking(denial.filter(|_| matches!(name, "PreToolUse" | "PermissionRequest")))
}
