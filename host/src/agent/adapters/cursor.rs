//! Cursor, as its documentation describes it.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::agent::abilities::{Abilities, without_output};
use crate::agent::adapter::{Adapter, Clue};
use crate::agent::draft::{Draft, Tools, Translation, absolute};
use crate::agent::profile::{FailClosedKey, Profile, TimeoutKey, USERS_SHELL};
use crate::agent::question::Question;
use crate::agent::raw_object::RawObject;
use crate::agent::reply_json::ReplyJson;
use crate::agent::{NativeReply, SettingsScope, output, patch};
use crate::model::{Answer, Event, Reply, Verdict};
use crate::platform::linux_or_macos;

const PROFILE: Profile = Profile {
    name: "cursor",
    title: "Cursor",
    command_variables: &["CURSOR_AGENT"],
    folder: ".cursor",
    moved_by: None,
    files: &[
        (SettingsScope::Project, ".cursor/hooks.json"),
        (SettingsScope::Project, ".claude/settings.local.json"),
        (SettingsScope::Project, ".claude/settings.json"),
        (SettingsScope::User, "hooks.json"),
        (SettingsScope::User, "~/.claude/settings.json"),
        (
            SettingsScope::Managed,
            linux_or_macos("/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json"),
        ),
    ],
    other_files: &[],
    settings_have_comments: false,
    events: &[
        ("preToolUse", "PreToolUse"),
        ("beforeSubmitPrompt", "UserPromptSubmit"),
        ("postToolUse", "PostToolUse"),
        ("postToolUseFailure", "PostToolUseFailure"),
        ("stop", "Stop"),
        ("subagentStop", "SubagentStop"),
        ("sessionStart", "SessionStart"),
        ("sessionEnd", "SessionEnd"),
        ("preCompact", "PreCompact"),
    ],
    other_events: &[
        ("beforeShellExecution", "PreToolUse"),
        ("beforeReadFile", "PreToolUse"),
        ("beforeTabFileRead", "PreToolUse"),
        ("beforeMCPExecution", "PreToolUse"),
        ("subagentStart", "SubagentStart"),
    ],
    fields: &[
        ("conversation_id", "session_id"),
        ("tool_output", "tool_response"),
        ("error_message", "error"),
        ("subagent_type", "agent_type"),
    ],
    grouped: false,
    format_version: Some(1),
    command_key: "command",
    exec_key: None,
    shell: USERS_SHELL,
    timeout: TimeoutKey { key: "timeout", unit: Duration::from_secs(1), default: Duration::from_secs(60) },
    fail_closed: Some(FailClosedKey { key: "failClosed", value: || true.into() }),
    switches: &[],
};

const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &[],
    context_on: &["PostToolUse", "PostToolUseFailure", "SessionStart"],
    blocks_compaction: false,
    would_keep_more: None,
};

const TOOLS: Tools = &[("Shell", "Bash", &[]), ("Task", "Agent", &[])];

pub struct Cursor;

impl Adapter for Cursor {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        payload.field(&["cursor_version"]).is_some().then_some(Clue::OwnName)
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        reply(question, ABILITIES.fit(question, answer.clone()))
    }

    fn add_message(&self, _question: &Question, reply: &mut NativeReply, message: &str) {
        reply.add_to_stderr(message);
    }
}

fn translate(draft: &mut Draft, sent: &Event) -> Result<()> {
    if draft.cwd().as_os_str().is_empty() {
        draft.enter(draft.event.texts("workspace_roots").into_iter().next());
    }
    if let Some(count) = draft.event.raw("loop_count") {
        draft.event.set("stop_hook_active", count != "0");
    }
    // The output is JSON in a string.
    draft.output = draft.output.take().map(|json| serde_json::from_str(&json).unwrap_or(json));
    read_narrow_event(draft, sent.name());
    if let Some(tool) = draft.tool.strip_prefix("MCP:") {
        let server = draft.event.text("mcp_server_name").unwrap_or_else(|| "unknown".into());
        draft.tool = format!("mcp__{server}__{tool}");
    }
    draft.rename_tool(TOOLS);
    // Its documentation names no keys for the file tools, so both spellings that are reported count.
    let files: Vec<_> = ["file_path", "path"].iter().filter_map(|key| draft.input.text(key)).collect();
    match draft.tool.as_str() {
        "Bash" => draft.enter(draft.input.text("working_directory").or(draft.input.text("cwd"))),
        "Read" | "Write" => {
            if draft.input.has("path") {
                draft.rename_keys(&[("path", "file_path"), ("contents", "content")]);
            }
            return draft.add_each("file_path", files);
        }
        "Grep" => return draft.add_each("path", files),
        "Delete" => {
            ensure!(!files.is_empty(), "the call cannot be judged: its input has no text under `file_path` or `path`");
            return files.iter().try_for_each(|file| patch::add_removal(draft, &absolute(file, &draft.cwd()), None));
        }
        _ => {}
    }
    Ok(())
}

/// The events for one kind of tool have its input at the top, and take no new one.
fn read_narrow_event(draft: &mut Draft, name: &str) {
    let input = |key| RawObject::default().with(key, draft.event.text(key));
    (draft.tool, draft.input) = match name {
        "beforeShellExecution" => ("Bash".into(), input("command")),
        "beforeReadFile" | "beforeTabFileRead" => ("Read".into(), input("file_path")),
        "beforeMCPExecution" => (format!("MCP:{}", draft.tool), draft.input.clone()),
        _ => return,
    };
    draft.keys = None;
}

fn reply(question: &Question, mut answer: Answer) -> Reply {
    let Question { event_name: name, event, .. } = *question;
    let is_mcp = event.and_then(Event::tool_name).is_some_and(|tool| tool.starts_with("mcp__"));
    // Only an MCP tool's output can be replaced.
    let cannot_hide = answer.output.is_some() && !is_mcp;
    if cannot_hide {
        answer = without_output(question, answer);
    }
    let denial = answer.verdict.denial();
    let json = ReplyJson::default().with_lines("additional_context", &answer.context);
    let json = match name {
        "PreToolUse" => {
            let permission = match answer.verdict {
                Verdict::Deny(_) => Some("deny"),
                Verdict::Approve(_) => Some("allow"),
                _ => None,
            };
            json.with("permission", permission)
                .with("user_message", denial)
                .with("agent_message", denial)
                .with_json("updated_input", answer.input.as_deref())
        }
        "UserPromptSubmit" => json.with("continue", Some(denial.is_none())).with("user_message", denial),
        "PostToolUse" => {
            let result = |output| json!({ "content": [{ "type": "text", "text": output::replacement(output) }] });
            json.with("updated_mcp_tool_output", answer.output.as_ref().map(result))
        }
        // A follow-up would undo the user's own stop.
        "Stop" | "SubagentStop" => {
            let is_aborted = event.and_then(|event| event.text(&["status"])).is_some_and(|it| it != "completed");
            json.with("followup_message", if is_aborted { None } else { denial })
        }
        _ => json.with_lines("user_message", &answer.messages),
    };
    Reply {
        // Under `failClosed`, no output is a failure. A pass names no `permission`, as `allow` would approve.
        stdout: json.unless_empty().map_or_else(|| "{}\n".into(), |json| json.reply().stdout),
        stderr: answer.messages.iter().map(|message| format!("{message}\n")).collect(),
        exit_code: if cannot_hide { 2 } else { 0 },
    }
}
