//! What hookcell needs to know of an agent. The methods with a default are quirks that most agents do not have.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::draft::Translation;
use super::question::Question;
use super::raw_object::RawObject;
use super::{HookEntry, LoadedFile, NativeAnswer, NativeReply, Profile, SettingsScope};
use crate::model::{Answer, Event, EventKind, Reply};

/// What in a payload points to an agent, from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    /// A key that has the agent's name in it.
    OwnName,
    /// A key or value that is peculiar to the agent.
    OwnKey,
    /// The mix of common keys and event names.
    Shape,
    /// Nothing rules the agent out, so it is a guess.
    Possible,
}

/// Why an agent leaves out an entry that it has loaded, and what the user can do.
pub struct Skip {
    pub cause: &'static str,
    pub fix: &'static str,
}

pub trait Adapter {
    fn profile(&self) -> &'static Profile;

    // Events and replies.

    /// How strongly a payload points to this agent. It must go by top-level keys alone, which no model can set.
    fn recognise(&self, payload: &Event) -> Option<Clue>;

    /// What the agent sent, as events in Claude Code's shape. `event_name` is Claude Code's name for it.
    fn read(&self, sent: Event, event_name: &str) -> Result<Translation>;

    /// The output and exit code that make the agent act on `answer`, after fitting that to the agent's `Abilities`.
    fn reply(&self, question: &Question, answer: &Answer) -> Reply;

    /// The folder in which the session began. The event's `cwd` will not do, as it follows the model's `cd`.
    fn start_folder(&self) -> Option<PathBuf> {
        env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute())
    }

    // What the agent makes of a native hook's output.

    /// The JSON that the agent would find in what a hook printed.
    fn find_answer(&self, stdout: &[u8], _stderr: &[u8]) -> Option<NativeAnswer> {
        NativeAnswer::parse(stdout)
    }

    /// Adds a message for the user to a hook's reply, and changes nothing that the agent acts on.
    fn add_message(&self, question: &Question, reply: &mut NativeReply, message: &str) {
        let answer = self.find_answer(&reply.stdout, &reply.stderr);
        let answer = answer.unwrap_or_else(|| reply.text_as_answer(question.event_name));
        reply.stdout = answer.with_message(message).json();
    }

    /// The input that a tool gets once a hook has answered with a `new` one.
    fn rewritten_input(&self, _old: RawObject, new: RawObject) -> RawObject {
        new
    }

    // The entries that `install` writes.

    /// The events to register, by the agent's name for each.
    fn events(&self) -> Vec<(&'static str, EventKind)> {
        self.profile().events.iter().filter_map(|&(own, name)| Some((own, EventKind::named(name)?))).collect()
    }

    /// The flags that tell `hookcell run` which entry has called it, each after a space.
    fn entry_flags(&self, scope: SettingsScope) -> String {
        format!(" --agent {} --scope {scope}", self.profile().name)
    }

    /// The timeout to register for an event.
    fn timeout(&self, kind: EventKind) -> Duration {
        kind.timeout()
    }

    /// The variables that hookcell's entries set, where the agent's entries can.
    fn entry_variables(&self, _scope: SettingsScope) -> Option<Value> {
        None
    }

    /// The scopes whose entry judges a call in place of the one in `scope`. `None` is an entry in Claude Code's files.
    ///
    /// A project's files never count: the agent may not trust them, and a repository could forge them.
    fn outranking_scopes(&self, scope: Option<SettingsScope>) -> &'static [SettingsScope] {
        match scope {
            Some(SettingsScope::Managed) => &[],
            Some(SettingsScope::User) => &[SettingsScope::Managed],
            _ => &[SettingsScope::User, SettingsScope::Managed],
        }
    }

    /// What the user must still do after `install`.
    fn next_step(&self, _scope: SettingsScope) -> Option<&'static str> {
        None
    }

    // Which of its settings the agent acts on.

    /// Whether it takes a project's settings from the folder that it was started in, and not from the project's root.
    fn reads_settings_where_started(&self) -> bool {
        false
    }

    /// One of its `other_files`, with any hooks under `hooks`.
    fn in_usual_shape(&self, json: Value) -> Value {
        json
    }

    /// A value for which the agent drops this whole file, in words.
    fn rejected_value(&self, _settings: &Value) -> Option<String> {
        None
    }

    /// Whether the switches in this file can keep the agent from calling hookcell.
    fn heeds_switches_in(&self, _settings: &Value) -> bool {
        true
    }

    /// Whether one of the `loaded` files lists the entry's command as switched off.
    fn has_disabled(&self, _entry: &HookEntry, _loaded: &[LoadedFile]) -> bool {
        false
    }

    /// Why the agent does not run `entry`, which is in `file`, one of all that it has `loaded`.
    fn skip(&self, _entry: &HookEntry, _file: &LoadedFile, _loaded: &[LoadedFile], _home: &Path) -> Option<Skip> {
        None
    }

    /// What the agent noted when the user last reviewed the entry at this place. A review of a changed entry differs.
    fn review_of(&self, _entry: &HookEntry, _file: &Path, _home: &Path) -> Option<String> {
        None
    }

    /// What to tell a user whose entries hookcell changes, if the agent skips them until they are reviewed.
    fn review_reminder(&self) -> Option<&'static str> {
        None
    }
}
