//! Where each agent keeps its hooks, and in what form.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, fs};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::Agent;
use super::fields::Keys;
use crate::model::EventKind;

/// Whom a settings file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SettingsScope {
    /// For you, in every project
    User,
    /// For you, in this project
    Local,
    /// A committed file. `install` does not offer it, since it would lock out a teammate without hookcell.
    #[value(skip)]
    Project,
    /// For every user of this machine, who cannot switch it off (needs root)
    Managed,
}

impl fmt::Display for SettingsScope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The folders that settings files are found from.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub home: &'a Path,
    /// The project's root.
    pub root: &'a Path,
}

/// A key and its value, which a constant cannot hold.
type Member = (&'static str, fn() -> Value);

/// One agent's way of registering hooks.
pub(super) struct Setup {
    pub name: &'static str,
    pub title: &'static str,
    /// Its folder in the user's home.
    pub folder: &'static str,
    /// The variable that moves that folder, and the folder's path from where the variable points.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// Each file that it takes hooks from. The first of a scope is the one that `install` edits. A user's file is
    /// in `folder` unless it starts with `~/`, a project's is in the root, and `*.json` is each such file there.
    pub files: &'static [(SettingsScope, &'static str)],
    /// The events to register, by its names and Claude Code's. `None` is all of Claude Code's that are harmless.
    pub events: Option<Keys>,
    /// More of its names for events, which a user may register by hand.
    pub other_events: Keys,
    /// The top-level fields of its events that Claude Code calls something else.
    pub fields: Keys,
    /// Whether entries lie in groups with a matcher, as Claude Code's do, or straight in the event's list.
    pub grouped: bool,
    pub command_key: &'static str,
    /// The key of a program that is started with an entry's `args`, where the agent has that form.
    pub exec_key: Option<&'static str>,
    pub shell: &'static str,
    /// An entry's key for its timeout, the unit of that, and the timeout without it.
    pub timeout: (&'static str, Duration, Duration),
    /// What in an entry makes a crash or a timeout block, where the agent has that.
    pub fail_closed: Option<Member>,
    pub switches: &'static [Switch],
    /// What the user must still do after `install`.
    pub next_step: Option<&'static str>,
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
}

impl Agent {
    /// The agent's own folder for this user, which exists once it has been used.
    pub fn folder(self, home: &Path) -> PathBuf {
        let moved = |(variable, rest)| Some(Path::new(&env::var_os(variable).filter(|it| !it.is_empty())?).join(rest));
        self.setup().moved_by.and_then(moved).unwrap_or_else(|| home.join(self.setup().folder))
    }

    /// The file that `install` edits, if the agent has one for that scope.
    pub fn settings_file(self, scope: SettingsScope, places: Places) -> Option<PathBuf> {
        let (_, file) = self.setup().files.iter().find(|(of, _)| *of == scope)?;
        Some(self.locate(scope, file, places))
    }

    /// Every existing file that the agent takes hooks from, which may be another agent's.
    pub fn loaded_files(self, places: Places) -> Vec<(SettingsScope, PathBuf)> {
        let mut loaded: Vec<(SettingsScope, PathBuf)> = Vec::new();
        for &(scope, file) in self.setup().files {
            let mut paths = self.existing(scope, file, places);
            paths.retain(|path| loaded.iter().all(|(_, known)| known != path));
            loaded.extend(paths.into_iter().map(|path| (scope, path)));
        }
        loaded
    }

    /// Those of one scope.
    pub fn files_of(self, scope: SettingsScope, places: Places) -> Vec<PathBuf> {
        let files = self.setup().files.iter().filter(|(of, _)| *of == scope);
        files.flat_map(|(_, file)| self.existing(scope, file, places)).collect()
    }

    fn existing(self, scope: SettingsScope, file: &str, places: Places) -> Vec<PathBuf> {
        let path = self.locate(scope, file, places);
        let mut paths = match path.parent().filter(|_| path.ends_with("*.json")) {
            Some(folder) => fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect(),
            None => vec![path],
        };
        paths.retain(|path| path.extension().is_some_and(|it| it == "json") && path.symlink_metadata().is_ok());
        paths.sort();
        paths
    }

    /// Whether it has been used here. Some agents read the files of others, so those say nothing of that.
    pub fn is_in_use(self, places: Places) -> bool {
        let own_files = [SettingsScope::Managed, SettingsScope::Local].map(|scope| self.settings_file(scope, places));
        self.folder(places.home).exists() || own_files.iter().flatten().any(|file| file.exists())
    }

    /// The shell that runs its hooks' lines, as a word of such a line.
    pub fn shell(self) -> &'static str {
        self.setup().shell
    }

    /// Whether an entry whose program is under this key has its `args` passed, with no shell.
    pub fn passes_arguments(self, program_key: &str) -> bool {
        self.setup().exec_key == Some(program_key)
    }

    fn locate(self, scope: SettingsScope, file: &str, places: Places) -> PathBuf {
        match (scope, file.strip_prefix("~/")) {
            (_, Some(file)) => places.home.join(file),
            (SettingsScope::User, _) => self.folder(places.home).join(file),
            _ => places.root.join(file),
        }
    }

    /// The events that `install` registers, by the agent's name for each.
    pub fn events(self) -> Vec<(&'static str, EventKind)> {
        let Some(events) = self.setup().events else { return super::claude::harmless_events() };
        events.iter().filter_map(|&(own, name)| Some((own, EventKind::named(name)?))).collect()
    }

    /// Claude Code's name for one of this agent's events.
    pub fn event_name(self, own: &str) -> &str {
        let Setup { events, other_events, .. } = *self.setup();
        events
            .unwrap_or_default()
            .iter()
            .chain(other_events)
            .find(|(known, _)| *known == own)
            .map_or(own, |(_, name)| name)
    }

    /// The `version` that the agent's hook files must state.
    pub fn format_version(self) -> Option<u64> {
        (!self.setup().grouped).then_some(1)
    }

    /// The key with which an entry makes a crash block, if the agent has one.
    pub fn fail_closed_key(self) -> Option<&'static str> {
        self.setup().fail_closed.map(|(key, _)| key)
    }

    /// The settings in a file of that scope which switch hooks off.
    pub fn switches(self, scope: SettingsScope, settings: &Value) -> Vec<Switch> {
        // In a file of hooks alone, which has a version, a switch reaches only that file's.
        if self == Self::Copilot
            && settings["version"].is_number()
            && !self.registered(settings).iter().any(|entry| entry.is_ours)
        {
            return Vec::new();
        }
        let is_set = |switch: &Switch| switch.key.split('.').fold(settings, |json, key| &json[key]) == switch.value;
        let counts = |switch: &Switch| scope == SettingsScope::Managed || !switch.managed_only;
        self.setup().switches.iter().copied().filter(is_set).filter(counts).collect()
    }

    /// What the user must still do after `install`.
    pub fn next_step(self, scope: SettingsScope) -> Option<&'static str> {
        // Codex trusts what an administrator has set.
        self.setup().next_step.filter(|_| (self, scope) != (Self::Codex, SettingsScope::Managed))
    }
}
