//! Checks the agents' side: whether their settings make them call hookcell, and heed it.

use std::collections::HashSet;
use std::time::Duration;

use super::Level::{Problem, Warning};
use super::{Findings, command, native};
use crate::agent::{Agent, HookEntry, LoadedFile, SettingsScope, Switch, TIMEOUT_SECONDS, words_of};
use crate::config::Policy;
use crate::model::{EventKind, Role};
use crate::store::BaseFolders;

/// What one agent reads.
struct Settings {
    agent: Agent,
    /// The files that it accepts.
    files: Vec<LoadedFile>,
    /// The entries that call hookcell, each with the index of its file.
    ours: Vec<(usize, HookEntry)>,
}

pub fn check(only: Option<Agent>, bases: BaseFolders, policy: &Policy, findings: &mut Findings) {
    let mut agents = only.map_or_else(|| Agent::all_in_use(bases), |agent| vec![agent]);
    if agents.is_empty() {
        agents.push(Agent::default());
    }
    let all: Vec<_> = agents.into_iter().map(|agent| Settings::load(agent, bases, findings)).collect();
    let is_installed = |settings: &Settings| settings.ours().next().is_some();
    for settings in &all {
        if is_installed(settings) {
            settings.check_switches(findings);
            settings.check_skips(bases, findings);
            settings.check_events(findings);
            settings.check_guarded_entries(findings);
            settings.check_commands(bases, findings);
        } else {
            let level = if all.iter().any(is_installed) { Warning } else { Problem };
            let finding = format_args!("{} does not call hookcell", settings.agent.title());
            findings.add(level, "not-installed", finding, settings.install(SettingsScope::User));
        }
        native::check(settings.agent, bases, &settings.switches(), findings);
        if policy.restricts() {
            settings.check_policy_holds(findings);
        }
    }
}

impl Settings {
    fn load(agent: Agent, bases: BaseFolders, findings: &mut Findings) -> Self {
        let mut files = Vec::new();
        let mut ours = Vec::new();
        for (scope, path) in agent.loaded_files(bases) {
            match agent.open_accepted(&path) {
                Ok(file) => {
                    ours.extend(file.entries().into_iter().filter(|it| it.is_ours).map(|entry| (files.len(), entry)));
                    files.push(LoadedFile { scope, path, json: file.json().clone() });
                }
                Err(error) => {
                    let finding = format_args!("{} ignores every hook in a file: {error:#}", agent.title());
                    findings.add(Problem, "rejected-settings", finding, format_args!("Mend {}", path.display()));
                }
            }
        }
        Self { agent, files, ours }
    }

    fn ours(&self) -> impl Iterator<Item = (&LoadedFile, &HookEntry)> {
        self.ours.iter().map(|(index, entry)| (&self.files[*index], entry))
    }

    fn switches(&self) -> Vec<Switch> {
        self.files.iter().flat_map(|file| self.agent.switches(file.scope, &file.json)).collect()
    }

    fn is_managed(&self) -> bool {
        self.ours().any(|(file, _)| file.scope == SettingsScope::Managed)
    }

    /// What mends or adds the entries of that scope.
    fn install(&self, scope: SettingsScope) -> String {
        let agent =
            if self.agent == Agent::default() { String::new() } else { format!(" --agent {}", self.agent.name()) };
        match scope {
            SettingsScope::User => format!("hookcell install{agent}"),
            SettingsScope::Local => format!("hookcell install{agent} --scope local"),
            SettingsScope::Managed => format!("sudo hookcell install{agent} --scope managed"),
            SettingsScope::Project => "Take hookcell's entries out of the project's settings".into(),
        }
    }

    fn check_switches(&self, findings: &mut Findings) {
        for file in &self.files {
            for switch in self.agent.switches(file.scope, &file.json) {
                let spares = switch.spares_managed && (switch.managed_only || file.scope != SettingsScope::Managed);
                if !(spares && self.is_managed()) {
                    let (key, path) = (switch.key, file.path.display());
                    let finding = format_args!("`{key}` in {path} keeps {} from calling hookcell", self.agent.title());
                    let withstand = format!(", or withstand it: {}", self.install(SettingsScope::Managed));
                    let fix = format_args!("Remove `{key}` there{}", if spares { &withstand } else { "" });
                    findings.add(Problem, "hooks-disabled", finding, fix);
                }
            }
        }
    }

    fn check_skips(&self, bases: BaseFolders, findings: &mut Findings) {
        for (file, entry) in self.ours().filter(|(file, _)| file.scope == SettingsScope::Managed || !self.is_managed())
        {
            if let Some(skip) = self.agent.adapter().skip(entry, file, &self.files, bases.home) {
                let (title, path) = (self.agent.title(), file.path.display());
                let finding = format_args!("{title} skips an entry for hookcell in {path}: {}", skip.cause);
                findings.add(Problem, "skipped-entry", finding, skip.fix);
            }
        }
    }

    fn check_events(&self, findings: &mut Findings) {
        let is_covered = |event: &str| self.ours().any(|(_, entry)| entry.event == event && entry.sees_all);
        let missing: Vec<_> =
            self.agent.adapter().events().into_iter().filter(|(_, kind)| !is_covered(kind.name)).collect();
        if !missing.is_empty() {
            let level = if missing.iter().any(|(_, kind)| kind.role == Role::Guarded) { Problem } else { Warning };
            let names = missing.iter().map(|(own, _)| *own).collect::<Vec<_>>().join(", ");
            let finding = format_args!("{} does not always wait for hookcell on {names}", self.agent.title());
            let scope = if self.is_managed() { SettingsScope::Managed } else { SettingsScope::User };
            findings.add(level, "missing-events", finding, self.install(scope));
        }
    }

    fn check_guarded_entries(&self, findings: &mut Findings) {
        for (file, entry) in self.ours() {
            let path = file.path.display();
            let is_guarded = EventKind::named(&entry.event).is_some_and(|it| it.role == Role::Guarded);
            // Of two entries with one command, a lower file's replaces a user's but never a managed one.
            let is_backed = |(other_file, other): (&LoadedFile, &HookEntry)| {
                (other_file.scope == SettingsScope::Managed || other.command != entry.command)
                    && other.event == entry.event
                    && other.fails_closed == Some(true)
            };
            if is_guarded && entry.fails_closed == Some(false) && !self.ours().any(is_backed) {
                let finding = format_args!(
                    "an entry for hookcell in {path} lacks `{}` or runs in the background, so a crash lets the action \
                     run, even if another file has the same command with it",
                    self.agent.profile().fail_closed.as_ref().map_or("", |it| it.key)
                );
                findings.add(Problem, "fails-open", finding, self.install(file.scope));
            }
            if is_guarded && entry.timeout < Duration::from_secs(TIMEOUT_SECONDS) {
                let finding =
                    format_args!("an entry in {path} gives up on hookcell before its {TIMEOUT_SECONDS}s are over");
                findings.add(Warning, "short-timeout", finding, self.install(file.scope));
            }
        }
    }

    fn check_commands(&self, bases: BaseFolders, findings: &mut Findings) {
        // Of the entries that start one program, one is tried: for tool calls, and of a rank that does not step aside.
        let mut entries: Vec<_> = self.ours().collect();
        let rank = |scope| match scope {
            SettingsScope::Managed => 0,
            SettingsScope::User => 1,
            SettingsScope::Local | SettingsScope::Project => 2,
        };
        entries.sort_by_key(|(file, entry)| {
            (entry.event != "PreToolUse", !entry.command.contains("--scope"), rank(file.scope))
        });
        let mut seen = HashSet::new();
        for (file, entry) in entries {
            let words = words_of(&entry.command);
            if words.first().is_some_and(|program| seen.insert(program.clone())) {
                let registration =
                    command::Registration { agent: self.agent, file: &file.path, event: &entry.event, words: &words };
                registration.check(bases, &self.install(file.scope), findings);
            }
        }
    }

    fn check_policy_holds(&self, findings: &mut Findings) {
        let managed_only = self.agent.profile().managed_only_switch();
        if !self.is_managed() || managed_only.is_some_and(|switch| !self.switches().contains(switch)) {
            let finding = format_args!("a user or project can evade the policy in {}'s settings", self.agent.title());
            let flag = if managed_only.is_some() { " --managed-only" } else { "" };
            findings.add(Warning, "policy-escape", finding, self.install(SettingsScope::Managed) + flag);
        }
    }
}
