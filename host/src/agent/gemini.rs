//! Google's Gemini CLI.

use std::time::Duration;

use anyhow::{Result, bail};

use super::draft::{Draft, Tools, absolute};
use super::fields::RawObject;
use super::printed::Printed;
use super::reply::Abilities;
use super::{Reply, SettingsScope, Setup, Switch, output};
use crate::model::{Answer, Digest, Event};
use crate::platform::linux_or_macos;

pub(super) const SETUP: Setup = Setup {
    name: "gemini",
    title: "Gemini CLI",
    folder: ".gemini",
    moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
    files: &[
        (SettingsScope::Project, ".gemini/settings.json"),
        (SettingsScope::User, "settings.json"),
        (
            SettingsScope::Managed,
            linux_or_macos("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"),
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
    other_events: &[],
    fields: &[("prompt_response", "last_assistant_message")],
    grouped: true,
    command_key: "command",
    exec_key: None,
    shell: "bash",
    timeout: ("timeout", Duration::from_millis(1), Duration::from_secs(60)),
    fail_closed: None,
    switches: &[Switch { key: "hooksConfig.enabled", value: false, spares_managed: false, managed_only: false }],
    next_step: Some("Gemini CLI runs no hooks in a folder that you have not trusted: there, enter /permissions."),
};

/// It has an `ask`, but does not document it.
pub(super) const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"],
    context_on: &["PostToolUse", "UserPromptSubmit", "SessionStart"],
    blocks_compaction: false,
};

/// Its events that have the same name in other agents.
pub(super) const SHARED_NAMES: [&str; 3] = ["SessionStart", "SessionEnd", "Notification"];

const TOOLS: Tools = &[
    ("run_shell_command", "Bash", &[("is_background", "run_in_background")]),
    ("read_file", "Read", &[]),
    ("write_file", "Write", &[]),
    ("replace", "Edit", &[("allow_multiple", "replace_all")]),
    ("glob", "Glob", &[("dir_path", "path")]),
    ("grep_search", "Grep", &[("dir_path", "path"), ("include_pattern", "glob")]),
    ("web_fetch", "WebFetch", &[]),
    ("google_web_search", "WebSearch", &[]),
    ("invoke_agent", "Agent", &[("agent_name", "subagent_type")]),
];

pub(super) fn translate(draft: &mut Draft, sent: &Event) -> Result<()> {
    draft.output =
        draft.output.take().map(|all| sent.field(&["tool_response", "llmContent"]).map_or(all, String::from));
    if draft.name() == "Stop" {
        // A tool call clears `stop_hook_active`, but the prompt and the start of the response last the whole turn.
        let [prompt, response] = ["prompt", "prompt_response"].map(|key| sent.text(&[key]).unwrap_or_default());
        let turn = format!("{prompt}\n{}", response.lines().next().unwrap_or_default());
        draft.event.set("prompt_id", Digest::of(turn.as_bytes()).short());
    }
    let mcp = |key| sent.text(&["mcp_context", key]);
    if let Some((server, tool)) = mcp("server_name").zip(mcp("tool_name")) {
        draft.tool = format!("mcp__{server}__{tool}");
    }
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "Bash" => draft.enter(draft.input.text("dir_path")),
        "Edit" if would_search(draft) => {
            bail!("the edit's file is not there, so Gemini would guess one; give its whole path")
        }
        "Read" | "Write" | "Edit" => return draft.add_each("file_path", readings(draft.input.text("file_path"))),
        "Glob" | "Grep" => return draft.add_each("path", readings(draft.input.text("path"))),
        "WebFetch" => return draft.add_each("url", urls(&draft.input)),
        "read_many_files" => return add_reads(draft),
        _ => {}
    }
    Ok(())
}

/// Each file that Gemini may take a path for. It drops NULs, decodes `%2E`, and tries without a leading `@`.
fn readings(path: Option<String>) -> Vec<String> {
    let Some(path) = path.map(|path| path.replace('\0', "")) else { return Vec::new() };
    let bare = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']));
    let mut readings = Vec::new();
    for written in bare.into_iter().chain([path.as_str()]) {
        readings.extend([percent_encoding::percent_decode_str(written).decode_utf8_lossy().into(), written.into()]);
    }
    readings.dedup();
    readings
}

/// Whether Gemini would edit some other file of that name, in a folder that the event does not show.
fn would_search(draft: &Draft) -> bool {
    let path = draft.input.text("file_path").filter(|path| !path.starts_with('/'));
    let is_missing = path.is_some() && !readings(path).iter().any(|path| draft.cwd().join(path).exists());
    is_missing && draft.name() == "PreToolUse" && draft.input.text("old_string").is_some_and(|old| !old.is_empty())
}

/// The tool finds its addresses in the prompt.
fn urls(input: &RawObject) -> Vec<String> {
    let prompt = input.text("prompt").unwrap_or_default();
    prompt.split_whitespace().filter(|word| word.contains("://")).map(String::from).chain(input.text("url")).collect()
}

fn add_reads(draft: &mut Draft) -> Result<()> {
    draft.keys = None;
    for pattern in draft.input.texts("include") {
        if pattern.contains(['*', '?', '[', '{']) {
            let search = RawObject::default().with("pattern", "").with("output_mode", "content");
            draft.add("Grep", search.with("glob", pattern))?;
        } else {
            draft.add("Read", RawObject::default().with("file_path", absolute(&pattern, &draft.cwd())))?;
        }
    }
    Ok(())
}

/// Gemini merges a new input into the old one, so what a hook took out would still reach the tool.
pub(super) fn would_keep_more(old: &RawObject, new: &RawObject) -> bool {
    // Hooks that were written for Claude Code's tools leave these out, and mean nothing by it.
    let is_incidental = |key| ["description", "instruction", "dir_path", "wait_for_previous"].contains(&key);
    old.keys().any(|key| !is_incidental(key) && old.has(key) && !new.has(key))
}

pub(super) fn reply(answer: Answer) -> Reply {
    // After a tool, a block's reason takes the place of the output and of any context.
    let replaced = answer.output.iter().map(output::replacement).chain(answer.context.iter().cloned());
    let replaced = answer.output.is_some().then(|| replaced.collect::<Vec<_>>().join("\n"));
    let specific = Printed::default()
        .with_lines("additionalContext", &answer.context)
        .with_json("tool_input", answer.input.as_deref());
    Printed::default()
        .with_block(replaced.as_deref().or(answer.verdict.denial()))
        .with_halt(answer.halt.as_deref())
        .with_lines("systemMessage", &answer.messages)
        .with("hookSpecificOutput", specific.unless_empty())
        .reply()
}
