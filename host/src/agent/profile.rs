//! The plain facts about an agent: its names for things, where it keeps its hooks, and in what form.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::SettingsScope;
use super::raw_object::Keys;

/// The `shell` of an agent that starts hooks with the user's own.
pub const USERS_SHELL: &str = r#""${SHELL:-/bin/sh}""#;

pub struct Profile {
    pub name: &'static str,
    pub title: &'static str,
    /// The variables that it sets for the commands that its model runs.
    pub command_variables: &'static [&'static str],
    /// Its folder in the user's home.
    pub folder: &'static str,
    pub moved_by: Option<FolderVariable>,
    /// Each file that it takes hooks from. The first of a scope is the one that `install` edits. A user's file is
    /// in `folder` unless it starts with `~/`, a project's is in the root, and `*` or `*.json` is each such name there.
    pub files: &'static [(SettingsScope, &'static str)],
    /// More files with hooks or switches, named likewise, which hookcell only reads.
    pub other_files: &'static [(SettingsScope, &'static str)],
    /// Whether the files whose name starts with `settings` or `config` may have comments.
    pub settings_have_comments: bool,
    /// The events to register, by its names and Claude Code's.
    pub events: Keys,
    /// More of its names for events, which a user may register by hand.
    pub other_events: Keys,
    /// The top-level fields of its events that Claude Code calls something else.
    pub fields: Keys,
    /// Whether entries lie in groups with a matcher, as Claude Code's do, or straight in the event's list.
    pub grouped: bool,
    /// The `version` that its hook files must state.
    pub format_version: Option<u64>,
    pub command_key: &'static str,
    /// The key of a program that is started with an entry's `args` and no shell, where the agent has that form.
    pub exec_key: Option<&'static str>,
    /// The shell that runs its hooks' lines, as a word of such a line.
    pub shell: &'static str,
    pub timeout: TimeoutKey,
    pub fail_closed: Option<FailClosedKey>,
    pub switches: &'static [Switch],
}

/// A variable that moves an agent's folder.
pub struct FolderVariable {
    pub name: &'static str,
    /// The folder's path from where the variable points.
    pub below: &'static str,
}

/// How an entry states its timeout.
pub struct TimeoutKey {
    pub key: &'static str,
    pub unit: Duration,
    pub default: Duration,
}

/// What in an entry makes a crash or a timeout block the action.
pub struct FailClosedKey {
    pub key: &'static str,
    /// A function, as a constant cannot hold a JSON string.
    pub value: fn() -> Value,
}

/// A setting that keeps hooks from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Switch {
    /// Keys joined by dots.
    pub key: &'static str,
    pub value: bool,
    /// Whether the hooks in managed settings still run.
    pub spares_managed: bool,
    /// Whether it counts only in managed settings.
    pub managed_only: bool,
    pub form: SwitchForm,
}

/// How a switch is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum SwitchForm {
    /// As its `value`.
    Flag,
    /// As its `value` or a list that has "hooks". It leaves plugins' hooks alone.
    Features,
    /// As a variable under `env`, which a project cannot set.
    Variable,
}

impl Switch {
    /// One that is thrown by `true` in any file, and spares managed hooks.
    pub(super) const fn flag(key: &'static str) -> Self {
        Self { key, value: true, spares_managed: true, managed_only: false, form: SwitchForm::Flag }
    }

    /// The variable's name, if this process has inherited the switch. So would an agent that is started from here.
    pub fn thrown_in_environment(&self) -> Option<&'static str> {
        self.key.strip_prefix("env.").filter(|name| env::var(name).is_ok_and(|value| is_on(&value)))
    }

    /// Whether it is set in a file of that scope, and counts there.
    pub(super) fn is_thrown(&self, scope: SettingsScope, settings: &Value) -> bool {
        let value = self.key.split('.').fold(settings, |json, key| &json[key]);
        let is_set = match self.form {
            SwitchForm::Flag => *value == self.value,
            SwitchForm::Features => {
                *value == self.value || value.as_array().is_some_and(|list| list.contains(&"hooks".into()))
            }
            SwitchForm::Variable => {
                matches!(scope, SettingsScope::User | SettingsScope::Managed)
                    && is_on(value.to_string().trim_matches('"'))
            }
        };
        is_set && (scope == SettingsScope::Managed || !self.managed_only)
    }
}

fn is_on(variable: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|on| variable.trim().eq_ignore_ascii_case(on))
}

impl Profile {
    /// The name or path of the shell that runs its hooks' lines.
    pub fn shell_program(&self) -> String {
        if self.shell != USERS_SHELL {
            return self.shell.into();
        }
        env::var("SHELL").ok().filter(|shell| !shell.is_empty()).unwrap_or_else(|| "/bin/sh".into())
    }

    /// The agent's own folder for this user, which exists once it has been used.
    pub fn user_folder(&self, home: &Path) -> PathBuf {
        if let Some(variable) = &self.moved_by
            && let Some(base) = env::var_os(variable.name).filter(|base| !base.is_empty())
        {
            return Path::new(&base).join(variable.below);
        }
        home.join(self.folder)
    }

    /// Claude Code's name for one of this agent's events.
    pub fn event_name<'a>(&self, own: &'a str) -> &'a str {
        let mut names = self.events.iter().chain(self.other_events);
        names.find(|(known, _)| *known == own).map_or(own, |(_, name)| name)
    }

    /// The switch with which an administrator silences the hooks of every file but the managed ones.
    pub fn managed_only_switch(&self) -> Option<&'static Switch> {
        self.switches.iter().find(|switch| switch.managed_only && switch.form == SwitchForm::Flag)
    }
}
