//! Google's Gemini CLI.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::agent::abilities::{Abilities, drops_a_key};
use crate::agent::adapter::{Adapter, Clue, Skip};
use crate::agent::draft::{Draft, Tools, Translation, absolute};
use crate::agent::native_answer::is_blank;
use crate::agent::profile::{FolderVariable, Profile, Switch, TimeoutKey};
use crate::agent::question::Question;
use crate::agent::raw_object::RawObject;
use crate::agent::reply_json::ReplyJson;
use crate::agent::{HookEntry, LoadedFile, NativeAnswer, NativeReply, SettingsScope, output};
use crate::model::{Answer, Digest, Event, Reply};
use crate::platform::linux_or_macos;

const PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    command_variables: &["GEMINI_CLI"],
    folder: ".gemini",
    moved_by: Some(FolderVariable { name: "GEMINI_CLI_HOME", below: ".gemini" }),
    files: &[
        (SettingsScope::Project, ".gemini/settings.json"),
        (SettingsScope::User, "settings.json"),
        (
            SettingsScope::Managed,
            linux_or_macos("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"),
        ),
    ],
    other_files: &[(SettingsScope::User, "extensions/*/hooks/hooks.json")],
    settings_have_comments: true,
    events: &[
        ("BeforeTool", "PreToolUse"),
        ("BeforeAgent", "UserPromptSubmit"),
        ("AfterTool", "PostToolUse"),
        ("AfterAgent", "Stop"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("Notification", "Notification"),
        ("PreCompress", "PreCompact"),
    ],
    other_events: &[],
    fields: &[("prompt_response", "last_assistant_message")],
    grouped: true,
    format_version: None,
    command_key: "command",
    exec_key: None,
    shell: "bash",
    timeout: TimeoutKey { key: "timeout", unit: Duration::from_millis(1), default: Duration::from_secs(60) },
    fail_closed: None,
    switches: &[Switch { value: false, spares_managed: false, ..Switch::flag("hooksConfig.enabled") }],
};

/// Gemini has an `ask`, but does not document it.
const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"],
    context_on: &["PostToolUse", "UserPromptSubmit", "SessionStart"],
    blocks_compaction: false,
    would_keep_more: Some(would_keep_more),
};

/// Its events that have the same name in other agents.
const SHARED_NAMES: [&str; 3] = ["SessionStart", "SessionEnd", "Notification"];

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

pub struct Gemini;

impl Adapter for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        let has = |key| payload.field(&[key]).is_some();
        let name = payload.name();
        let is_own_event = PROFILE.event_name(name) != name || SHARED_NAMES.contains(&name) && has("transcript_path");
        (is_own_event && has("timestamp")).then_some(Clue::Shape)
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        reply(question.event_name, ABILITIES.fit(question, answer.clone()))
    }

    fn find_answer(&self, stdout: &[u8], stderr: &[u8]) -> Option<NativeAnswer> {
        let text = text_that_is_read(stdout, stderr);
        // Gemini also takes JSON that is wrapped in a string.
        NativeAnswer::parse(serde_json::from_str::<String>(&text).unwrap_or(text).as_bytes())
    }

    fn add_message(&self, _question: &Question, reply: &mut NativeReply, message: &str) {
        let answer = self.find_answer(&reply.stdout, &reply.stderr).unwrap_or_else(|| text_as_answer(reply));
        reply.stdout = answer.with_message(message).json();
    }

    fn rewritten_input(&self, old: RawObject, new: RawObject) -> RawObject {
        old.merged(new)
    }

    /// Gemini runs equal commands once, however many files have them, so the entries of all scopes are the same.
    fn entry_flags(&self, _scope: SettingsScope) -> String {
        format!(" --agent {}", PROFILE.name)
    }

    fn outranking_scopes(&self, _scope: Option<SettingsScope>) -> &'static [SettingsScope] {
        &[]
    }

    fn next_step(&self, _scope: SettingsScope) -> Option<&'static str> {
        Some("Gemini CLI runs no hooks in a folder that you have not trusted: there, enter /permissions.")
    }

    fn has_disabled(&self, entry: &HookEntry, loaded: &[LoadedFile]) -> bool {
        let mut listed = loaded.iter().filter_map(|file| file.json["hooksConfig"]["disabled"].as_array()).flatten();
        listed.any(|command| *command == *entry.command)
    }

    fn skip(&self, entry: &HookEntry, _file: &LoadedFile, loaded: &[LoadedFile], _home: &Path) -> Option<Skip> {
        self.has_disabled(entry, loaded).then_some(Skip {
            cause: "`hooksConfig.disabled` lists it",
            fix: "Start Gemini CLI and enter /hooks enable-all",
        })
    }
}

/// Gemini reads a hook's stderr when its stdout is blank.
fn text_that_is_read(stdout: &[u8], stderr: &[u8]) -> String {
    let trimmed = |bytes| String::from_utf8_lossy(bytes).trim_matches(is_blank).to_string();
    let text = trimmed(stdout);
    if text.is_empty() { trimmed(stderr) } else { text }
}

/// Gemini ignores the exit code of a hook that prints JSON, so a deny by exit code has to be spelled out.
fn text_as_answer(reply: &NativeReply) -> NativeAnswer {
    let text = text_that_is_read(&reply.stdout, &reply.stderr);
    NativeAnswer::of(match reply.exit_code {
        _ if text.is_empty() => RawObject::default(),
        0 | 1 => RawObject::default().with("systemMessage", text),
        _ => RawObject::default().with("decision", "deny").with("reason", text),
    })
}

fn translate(draft: &mut Draft, sent: &Event) -> Result<()> {
    if draft.output.is_some()
        && let Some(for_model) = sent.field(&["tool_response", "llmContent"])
    {
        draft.output = Some(for_model.into());
    }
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
    for pattern in draft.input.required_texts("include")? {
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
fn would_keep_more(old: &RawObject, new: &RawObject) -> bool {
    // Hooks that were written for Claude Code's tools leave these out, and mean nothing by it.
    drops_a_key(old, new, &["description", "instruction", "dir_path", "wait_for_previous"])
}

fn reply(name: &str, answer: Answer) -> Reply {
    // After a tool, a block's reason takes the place of the output and of any context.
    let with_context = |text| [&[text], &answer.context[..]].concat().join("\n");
    let replaced = answer.output.as_ref().map(output::replacement).map(with_context);
    let specific = ReplyJson::default()
        .with_lines("additionalContext", &answer.context)
        .with_json("tool_input", answer.input.as_deref());
    let blocked = replaced.as_deref().or(answer.verdict.denial());
    let mut messages = answer.messages.clone();
    if matches!(name, "UserPromptSubmit" | "Stop") && !messages.is_empty() {
        // Here Gemini shows the user a message in place of the reason.
        messages.splice(..0, answer.halt.as_deref().or(blocked).map(String::from));
    }
    ReplyJson::default()
        .with_block(blocked)
        .with_halt(answer.halt.as_deref())
        .with_lines("systemMessage", &messages)
        .with("hookSpecificOutput", specific.unless_empty())
        .reply()
        .blocking(blocked)
}
