//! Devin CLI, as its documentation describes it.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::abilities::{Abilities, drops_a_key, without_output};
use crate::agent::adapter::{Adapter, Clue, Skip};
use crate::agent::draft::{Draft, Tools, Translation};
use crate::agent::profile::{Profile, TimeoutKey};
use crate::agent::question::Question;
use crate::agent::raw_object::RawObject;
use crate::agent::reply_json::ReplyJson;
use crate::agent::{HookEntry, LoadedFile, SettingsScope, patch};
use crate::model::{Answer, Event, Reply};

const PROFILE: Profile = Profile {
    name: "devin",
    title: "Devin CLI",
    command_variables: &[],
    folder: ".config/devin",
    moved_by: None,
    files: &[
        (SettingsScope::Local, ".devin/config.local.json"),
        (SettingsScope::Local, ".claude/settings.local.json"),
        (SettingsScope::Project, ".devin/config.json"),
        (SettingsScope::Project, ".claude/settings.json"),
        (SettingsScope::User, "config.json"),
        (SettingsScope::User, "~/.claude/settings.json"),
    ],
    other_files: &[(SettingsScope::Project, ".devin/hooks.v1.json")],
    settings_have_comments: true,
    events: &[
        ("PreToolUse", "PreToolUse"),
        ("PermissionRequest", "PermissionRequest"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("PostToolUse", "PostToolUse"),
        ("Stop", "Stop"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
    ],
    other_events: &[("PostCompaction", "PostCompact")],
    fields: &[],
    grouped: true,
    format_version: None,
    command_key: "command",
    exec_key: None,
    shell: "/bin/sh",
    timeout: TimeoutKey { key: "timeout", unit: Duration::from_secs(1), default: Duration::from_secs(60) },
    fail_closed: None,
    switches: &[],
};

const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &[],
    context_on: &["PostToolUse", "UserPromptSubmit", "SessionStart"],
    blocks_compaction: false,
    // Devin merges a new input into the old one.
    would_keep_more: Some(|old, new| drops_a_key(old, new, &["shell_id", "workdir"])),
};

const TOOLS: Tools = &[
    ("exec", "Bash", &[]),
    ("read", "Read", &[]),
    ("notebook_read", "Read", &[("notebook_path", "file_path")]),
    ("write", "Write", &[]),
    ("edit", "Edit", &[]),
    ("notebook_edit", "NotebookEdit", &[("file_path", "notebook_path")]),
    ("grep", "Grep", &[("glob_pattern", "glob")]),
    ("glob", "Glob", &[]),
    ("webfetch", "WebFetch", &[]),
    ("run_subagent", "Agent", &[]),
];

pub struct Devin;

impl Adapter for Devin {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Devin sends Claude Code's keys, but no transcript and no folder.
    fn recognise(&self, payload: &Event) -> Option<Clue> {
        let has = |key| payload.field(&[key]).is_some();
        if has("timestamp") {
            return None;
        }
        let has_own_tool = payload.tool_name().is_some_and(|tool| TOOLS.iter().any(|(own, ..)| *own == tool));
        (has_own_tool || has("prompt_id") && !has("cwd") && !has("transcript_path")).then_some(Clue::Shape)
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        let answer = ABILITIES.fit(question, without_output(question, answer.clone()));
        let specific = ReplyJson::default()
            .with_lines("additionalContext", &answer.context)
            .with_json("updatedInput", answer.input.as_deref());
        let top =
            ReplyJson::default().with_block(answer.verdict.denial()).with_lines("systemMessage", &answer.messages);
        top.with_specific(question.event_name, specific).reply().blocking(answer.verdict.denial())
    }

    fn start_folder(&self) -> Option<PathBuf> {
        project_folder()
    }

    /// `hooks.v1.json` is all hooks, with no `hooks` around them.
    fn in_usual_shape(&self, json: Value) -> Value {
        json!({ "hooks": json })
    }

    fn skip(&self, _entry: &HookEntry, file: &LoadedFile, loaded: &[LoadedFile], _home: &Path) -> Option<Skip> {
        let is_imported = loaded.iter().find_map(|it| it.json["read_config_from"]["claude"].as_bool()).unwrap_or(true);
        let is_claudes = |file: &LoadedFile| file.path.parent().is_some_and(|folder| folder.ends_with(".claude"));
        let has_own_entries = loaded.iter().any(|it| !is_claudes(it) && PROFILE.has_our_entry(&it.json));
        (is_claudes(file) && !is_imported && !has_own_entries)
            .then_some(Skip { cause: "`read_config_from.claude` is off", fix: "hookcell install --agent devin" })
    }

    fn rewritten_input(&self, old: RawObject, new: RawObject) -> RawObject {
        old.merged(new)
    }
}

fn project_folder() -> Option<PathBuf> {
    let named = env::var_os("DEVIN_PROJECT_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.or_else(|| env::current_dir().ok())
}

fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    if draft.cwd().as_os_str().is_empty() {
        draft.enter(project_folder().map(|folder| folder.to_string_lossy().into()));
    }
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "Bash" => draft.enter(draft.input.text("workdir")),
        "apply_patch" => {
            let text = ["patch", "input", "command"].iter().find_map(|key| draft.input.text(key));
            return patch::add(draft, &text.unwrap_or_default());
        }
        _ => {}
    }
    Ok(())
}
