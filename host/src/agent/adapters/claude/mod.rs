//! Claude Code, whose event shape is also the one that plugins see.

mod rejection;
mod reply;

use std::borrow::Cow;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::agent::SettingsScope;
use crate::agent::abilities::without_halt;
use crate::agent::adapter::{Adapter, Clue};
use crate::agent::draft::Translation;
use crate::agent::profile::{FailClosedKey, FolderVariable, Profile, Switch, SwitchForm, TimeoutKey};
use crate::agent::question::Question;
use crate::model::{Answer, Event, EventKind, Reply};
use crate::platform::linux_or_macos;

const PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    command_variables: &["CLAUDECODE"],
    folder: ".claude",
    moved_by: Some(FolderVariable { name: "CLAUDE_CONFIG_DIR", below: "" }),
    files: &[
        (SettingsScope::Local, ".claude/settings.local.json"),
        (SettingsScope::Project, ".claude/settings.json"),
        (SettingsScope::User, "settings.json"),
        (SettingsScope::Managed, MANAGED[0]),
        (SettingsScope::Managed, MANAGED[1]),
    ],
    other_files: &[],
    settings_have_comments: false,
    // See `Claude::events`.
    events: &[],
    other_events: &[],
    fields: &[],
    grouped: true,
    format_version: None,
    command_key: "command",
    exec_key: Some("command"),
    shell: "/bin/sh",
    timeout: TimeoutKey { key: "timeout", unit: Duration::from_secs(1), default: Duration::from_secs(600) },
    fail_closed: Some(FailClosedKey { key: "onFailure", value: || "block".into() }),
    switches: &[
        Switch::flag("disableAllHooks"),
        Switch { managed_only: true, ..Switch::flag("allowManagedHooksOnly") },
        Switch { managed_only: true, form: SwitchForm::Features, ..Switch::flag("strictPluginOnlyCustomization") },
        Switch { form: SwitchForm::Variable, ..Switch::flag("env.CLAUDE_CODE_SIMPLE") },
        Switch { form: SwitchForm::Variable, ..Switch::flag("env.CLAUDE_CODE_SAFE_MODE") },
    ],
};

const MANAGED: [&str; 2] = linux_or_macos(
    ["/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json"],
    [
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.d/*.json",
    ],
);

/// These are left out: worktree hooks replace the client's own handling, and MessageDisplay fires for every few lines of text.
const NEVER_REGISTERED: [&str; 3] = ["WorktreeCreate", "WorktreeRemove", "MessageDisplay"];

pub struct Claude;

impl Adapter for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        let has = |key| payload.field(&[key]).is_some();
        // Devin has a `prompt_id` too, and older versions of Claude Code have none.
        let is_own_transcript = |path: Cow<str>| has("prompt_id") || path.contains("/.claude/projects/");
        let has_own_transcript = payload.field(&["transcript_path"]).is_some_and(is_own_transcript);
        // Each of its own tools has a capital.
        let is_foreign = |tool: &str| tool.starts_with(char::is_lowercase) && !tool.starts_with("mcp__");
        let has_foreign_tool = payload.tool_name().is_some_and(|tool| is_foreign(&tool));
        if has_own_transcript && !has_foreign_tool || payload.name() == "MessageDisplay" {
            Some(Clue::OwnKey)
        } else if !has("timestamp") || has("permission_mode") {
            Some(Clue::Possible)
        } else {
            None
        }
    }

    fn read(&self, mut sent: Event, event_name: &str) -> Result<Translation> {
        if sent.name() != event_name {
            sent = sent.with_field("hook_event_name", &Value::from(event_name).to_string())?;
        }
        Ok(Translation { events: vec![sent], input_keys: Some(&[]) })
    }

    /// Claude Code can act on any answer, except for a halt at the start of a session.
    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        // This adapter also replies to an unknown agent, which may well be able to halt.
        if question.event_name == "SessionStart" && question.agent_title.is_some() {
            return reply::reply(question, &without_halt(question, answer.clone()));
        }
        reply::reply(question, answer)
    }

    fn events(&self) -> Vec<(&'static str, EventKind)> {
        let harmless = EventKind::ALL.iter().filter(|kind| !NEVER_REGISTERED.contains(&kind.name));
        harmless.map(|kind| (kind.name, *kind)).collect()
    }

    /// Other agents run these entries too, so they name none. Claude Code runs equal commands once, however many files
    /// have them, so they name no scope either.
    fn entry_flags(&self, _scope: SettingsScope) -> String {
        String::new()
    }

    /// Copilot CLI runs a project's entries too, and needs the same. Claude Code ignores the key.
    fn entry_variables(&self, scope: SettingsScope) -> Option<Value> {
        super::copilot::Copilot.entry_variables(scope).filter(|_| scope == SettingsScope::Local)
    }

    fn outranking_scopes(&self, _scope: Option<SettingsScope>) -> &'static [SettingsScope] {
        &[]
    }

    fn reads_settings_where_started(&self) -> bool {
        true
    }

    fn rejected_value(&self, settings: &Value) -> Option<String> {
        rejection::rejected_value(settings)
    }
}
