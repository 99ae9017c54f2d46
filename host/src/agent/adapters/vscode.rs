//! VS Code's own agent, the Local harness, as its source and documentation describe it.
//!
//! It loads Copilot CLI's files of hooks, so the two share their entries.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::copilot;
use crate::agent::abilities::{Abilities, drops_a_key, without_output};
use crate::agent::adapter::{Adapter, Clue, Skip};
use crate::agent::draft::{Draft, Tools, Translation};
use crate::agent::profile::Profile;
use crate::agent::question::Question;
use crate::agent::raw_object::{Keys, RawObject};
use crate::agent::reply_json::ReplyJson;
use crate::agent::{HookEntry, LoadedFile, SettingsScope, patch};
use crate::model::{Answer, Event, Reply};
use crate::platform::linux_or_macos;

const PROFILE: Profile = Profile {
    name: "vscode",
    title: "VS Code",
    command_variables: &[],
    // The editor's own folders would also be there for someone who has never used its agent.
    folder: linux_or_macos(
        ".config/Code/User/globalStorage/github.copilot-chat",
        "Library/Application Support/Code/User/globalStorage/github.copilot-chat",
    ),
    moved_by: None,
    // Claude Code's files are left out, since VS Code loads them only if `chat.useClaudeHooks` is on.
    files: &[(SettingsScope::Project, ".github/hooks/*.json"), (SettingsScope::User, "~/.copilot/hooks/hookcell.json")],
    other_files: &[
        (SettingsScope::Project, ".vscode/settings.json"),
        (SettingsScope::User, USER_SETTINGS),
        // `adopt` wraps these for Copilot CLI.
        (SettingsScope::User, "~/.copilot/hooks/*.json"),
    ],
    fields: &[("sessionId", "session_id")],
    exec_key: None,
    shell: "/bin/sh",
    switches: &[],
    ..copilot::PROFILE
};

const USER_SETTINGS: &str =
    linux_or_macos("~/.config/Code/User/settings.json", "~/Library/Application Support/Code/User/settings.json");

const ABILITIES: Abilities = Abilities {
    asks: true,
    halts_on: &["UserPromptSubmit", "Stop"],
    context_on: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart"],
    blocks_compaction: false,
    // VS Code runs the old input if the new one lacks a key that the tool requires.
    would_keep_more: Some(|old, new| drops_a_key(old, new, &[])),
};

const FILE: Keys = &[("filePath", "file_path"), ("oldString", "old_string"), ("newString", "new_string")];

const TOOLS: Tools = &[
    ("run_in_terminal", "Bash", &[("isBackground", "run_in_background")]),
    ("send_to_terminal", "Bash", &[]),
    ("read_file", "Read", FILE),
    ("view_image", "Read", FILE),
    ("create_file", "Write", FILE),
    ("replace_string_in_file", "Edit", FILE),
    ("insert_edit_into_file", "Edit", &[("filePath", "file_path"), ("code", "new_string")]),
    ("edit_notebook_file", "NotebookEdit", &[("filePath", "notebook_path"), ("newCode", "new_source")]),
    ("grep_search", "Grep", &[("query", "pattern"), ("includePattern", "glob")]),
    ("file_search", "Glob", &[("query", "pattern")]),
    ("runSubagent", "Agent", &[("agentName", "subagent_type")]),
];

pub struct Vscode;

impl Adapter for Vscode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        let has = |key| payload.field(&[key]).is_some();
        if payload.field(&["transcript_path"]).is_some_and(|path| path.contains(".copilot-chat/transcripts/")) {
            return Some(Clue::OwnName);
        }
        // Copilot CLI has no `tool_use_id`, and names its shell and file tools with a capital.
        let has_own_tool = || payload.tool_name().is_some_and(|tool| tool.starts_with(char::is_lowercase));
        (has("timestamp") && has("tool_use_id") && !has("permission_mode") && has_own_tool()).then_some(Clue::Shape)
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    fn entry_variables(&self, scope: SettingsScope) -> Option<Value> {
        copilot::Copilot.entry_variables(scope)
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        reply(question, ABILITIES.fit(question, without_output(question, answer.clone())))
    }

    fn entry_flags(&self, scope: SettingsScope) -> String {
        copilot::Copilot.entry_flags(scope)
    }

    /// No entry is sure to run, since a workspace's settings choose which files VS Code loads.
    fn outranking_scopes(&self, _scope: Option<SettingsScope>) -> &'static [SettingsScope] {
        &[]
    }

    fn skip(&self, _entry: &HookEntry, _file: &LoadedFile, loaded: &[LoadedFile], _home: &Path) -> Option<Skip> {
        let is_off = |pointer| loaded.iter().find_map(|file| file.json.pointer(pointer)?.as_bool()) == Some(false);
        let fix = "Take that setting out of VS Code's user or workspace settings";
        if is_off("/chat.useHooks") {
            return Some(Skip { cause: "`chat.useHooks` is off", fix });
        }
        is_off("/chat.hookFilesLocations/~0~1.copilot~1hooks")
            .then_some(Skip { cause: "`chat.hookFilesLocations` leaves out its folder", fix })
    }

    fn next_step(&self, _scope: SettingsScope) -> Option<&'static str> {
        Some("VS Code and Copilot CLI share these entries, so installing or uninstalling for one does so for both.")
    }
}

fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    if draft.name() == "SessionStart" {
        draft.event.set("source", "startup");
    }
    // An MCP tool is `mcp_SERVER_TOOL`.
    if let Some((server, tool)) = draft.tool.strip_prefix("mcp_").and_then(|name| name.split_once('_')) {
        draft.tool = format!("mcp__{server}__{tool}");
    }
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "Read" | "Write" | "Edit" => add_file_call(draft),
        "Grep" => draft.add("Grep", draft.input.clone().with("output_mode", "content")),
        "apply_patch" => patch::add(draft, &strict_patch(&draft.input.text("input").unwrap_or_default())),
        "multi_replace_string_in_file" => add_replacements(draft),
        "fetch_webpage" => add_fetches(draft),
        "create_and_run_task" => add_task(draft),
        _ => Ok(()),
    }
}

/// VS Code also applies a patch whose context lacks the leading space, or that lacks its end.
fn strict_patch(text: &str) -> String {
    let (mut strict, mut is_update) = (String::new(), false);
    for line in text.lines() {
        if line.starts_with("***") && line.contains(" File:") {
            is_update = line.starts_with("*** Update");
        }
        let is_marked = ["+", "-", " ", "@@", "*** "].iter().any(|mark| line.starts_with(mark));
        strict.extend([if is_update && !is_marked { " " } else { "" }, line, "\n"]);
    }
    if text.contains(patch::END) { strict } else { strict + patch::END }
}

/// A file tool also takes its file as a `file:` address.
fn add_file_call(draft: &mut Draft) -> Result<()> {
    if let Some(path) = draft.input.text("file_path").as_deref().and_then(path_in) {
        draft.input.set("file_path", path);
    }
    draft.add_own()
}

fn path_in(address: &str) -> Option<String> {
    let address = url::Url::parse(address).ok().filter(|address| address.scheme() == "file")?;
    Some(percent_encoding::percent_decode_str(address.path()).decode_utf8_lossy().into())
}

fn add_replacements(draft: &mut Draft) -> Result<()> {
    let replacements = draft.input.objects("replacements").filter(|list| !list.is_empty());
    (draft.tool, draft.keys) = ("Edit".into(), None);
    for replacement in replacements.context("the call cannot be judged: its input has no list of `replacements`")? {
        draft.input = replacement;
        draft.rename_keys(FILE);
        add_file_call(draft)?;
    }
    Ok(())
}

/// The tool reads a local file for a `file:` address or a path.
fn add_fetches(draft: &mut Draft) -> Result<()> {
    draft.keys = None;
    for address in draft.input.required_texts("urls")? {
        let input = RawObject::default();
        match path_in(&address).or_else(|| address.starts_with('/').then(|| address.clone())) {
            Some(path) => draft.add("Read", input.with("file_path", path))?,
            None => draft.add("WebFetch", input.with("url", address).with("prompt", draft.input.text("query")))?,
        }
    }
    Ok(())
}

/// A task is a shell line, to which VS Code adds the quoted `args`.
fn add_task(draft: &mut Draft) -> Result<()> {
    let task = draft.input.object("task").unwrap_or_default();
    let mut words = task.required_texts("command")?;
    for argument in task.texts("args") {
        words.push(shlex::try_quote(&argument)?.into());
    }
    draft.keys = None;
    draft.enter(draft.input.text("workspaceFolder"));
    draft.add("Bash", RawObject::default().with("command", words.join(" ")))
}

/// VS Code starts hooks with `/bin/sh`, which reads no start-up file, so the JSON is sure to be read.
fn reply(question: &Question, answer: Answer) -> Reply {
    let (name, denial) = (question.event_name, answer.verdict.denial());
    let mut top = ReplyJson::default().with_lines("systemMessage", &answer.messages).with_halt(answer.halt.as_deref());
    let mut specific = ReplyJson::default().with_lines("additionalContext", &answer.context);
    if name == "PreToolUse" {
        specific = specific.with_permission(&answer.verdict).with_json("updatedInput", answer.input.as_deref());
    } else if question.is_stop() {
        specific = specific.with_block(denial);
    } else {
        // A halt is the only documented way to block a prompt with JSON.
        top = top.with_halt(denial);
    }
    top.with_specific(name, specific).reply()
}
