//! Checks the agents' side: whether their settings make them call hookcell, and heed it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::Level::{Problem, Warning};
use super::{Findings, command, native};
use crate::agent::{Agent, Places, Registered, SettingsScope, TIMEOUT_SECONDS, claude};
use crate::model::{EventKind, Role};

/// A settings file that the agent accepts.
struct Loaded {
    scope: SettingsScope,
    path: PathBuf,
    json: Value,
    entries: Vec<Registered>,
}

/// What one agent reads.
struct Settings {
    agent: Agent,
    files: Vec<Loaded>,
}

pub fn check(only: Option<Agent>, places: Places, has_policy: bool, findings: &mut Findings) {
    let in_use = || Agent::ALL.into_iter().filter(|agent| agent.is_in_use(places)).collect();
    let mut agents: Vec<_> = only.map_or_else(in_use, |it| vec![it]);
    if agents.is_empty() {
        agents.push(Agent::default());
    }
    let all: Vec<_> = agents.into_iter().map(|agent| Settings::load(agent, places, findings)).collect();
    let is_installed = |settings: &Settings| settings.ours().next().is_some();
    for settings in &all {
        if is_installed(settings) {
            settings.check_switches(findings);
            settings.check_skips(places, findings);
            settings.check_entries(findings);
            settings.check_commands(places, findings);
        } else {
            let level = if all.iter().any(is_installed) { Warning } else { Problem };
            let finding = format_args!("{} does not call hookcell", settings.agent.title());
            findings.add(level, "not-installed", finding, settings.install(SettingsScope::User));
        }
        native::check(settings.agent, places, settings.runs_only_managed(), findings);
        if has_policy {
            settings.check_policy_holds(findings);
        }
    }
}

impl Settings {
    fn load(agent: Agent, places: Places, findings: &mut Findings) -> Self {
        let mut files = Vec::new();
        for (scope, path) in agent.loaded_files(places) {
            match agent.open_accepted(&path) {
                Ok(file) => files.push(Loaded { scope, path, entries: file.entries(), json: file.json().clone() }),
                Err(error) => {
                    let finding = format_args!("{} ignores every hook in a file: {error:#}", agent.title());
                    findings.add(Problem, "rejected-settings", finding, format_args!("Mend {}", path.display()));
                }
            }
        }
        Self { agent, files }
    }

    fn entries(&self) -> impl Iterator<Item = (&Loaded, &Registered)> {
        self.files.iter().flat_map(|file| file.entries.iter().map(move |entry| (file, entry)))
    }

    fn ours(&self) -> impl Iterator<Item = (&Loaded, &Registered)> {
        self.entries().filter(|(_, entry)| entry.is_ours)
    }

    fn is_managed(&self) -> bool {
        self.ours().any(|(file, _)| file.scope == SettingsScope::Managed)
    }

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

    fn check_skips(&self, places: Places, findings: &mut Findings) {
        let all: Vec<_> = self.files.iter().map(|file| &file.json).collect();
        for (file, entry) in self.ours().filter(|(file, _)| file.scope == SettingsScope::Managed || !self.is_managed())
        {
            if let Some(skip) = self.agent.skips(places.home, (file.scope, &file.path), entry, &all) {
                let (title, path) = (self.agent.title(), file.path.display());
                let finding = format_args!("{title} skips an entry for hookcell in {path}: {}", skip.cause);
                findings.add(Problem, "skipped-entry", finding, skip.fix);
            }
        }
    }

    fn check_entries(&self, findings: &mut Findings) {
        let is_covered = |event: &str| self.ours().any(|(_, entry)| entry.event == event && entry.sees_all);
        let missing: Vec<_> = self.agent.events().into_iter().filter(|(_, kind)| !is_covered(kind.name)).collect();
        if !missing.is_empty() {
            let level = if missing.iter().any(|(_, kind)| kind.role == Role::Guarded) { Problem } else { Warning };
            let names = missing.iter().map(|(own, _)| *own).collect::<Vec<_>>().join(", ");
            let finding = format_args!("{} does not always wait for hookcell on {names}", self.agent.title());
            let scope = if self.is_managed() { SettingsScope::Managed } else { SettingsScope::User };
            findings.add(level, "missing-events", finding, self.install(scope));
        }
        for (file, entry) in self.ours() {
            let path = file.path.display();
            let is_guarded = EventKind::named(&entry.event).is_some_and(|it| it.role == Role::Guarded);
            // Of two entries with one command, a lower file's replaces a user's but never a managed one.
            let is_backed = |(other_file, other): (&Loaded, &Registered)| {
                (other_file.scope == SettingsScope::Managed || other.command != entry.command)
                    && other.event == entry.event
                    && other.fails_closed == Some(true)
            };
            if is_guarded && entry.fails_closed == Some(false) && !self.ours().any(is_backed) {
                let finding = format_args!(
                    "an entry for hookcell in {path} lacks `{}` or runs in the background, so a crash lets the action \
                     run, even if another file has the same command with it",
                    self.agent.fail_closed_key().unwrap_or_default()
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

    fn check_commands(&self, places: Places, findings: &mut Findings) {
        // Of the entries that start one program, one is tried: for tool calls, and of a rank that does not step aside.
        let mut entries: Vec<_> = self.ours().collect();
        let rank =
            |scope| [SettingsScope::Managed, SettingsScope::User].iter().take_while(|higher| **higher != scope).count();
        entries.sort_by_key(|(file, entry)| {
            (entry.event != "PreToolUse", !entry.command.contains("--scope"), rank(file.scope))
        });
        let mut seen = HashSet::new();
        for (file, entry) in entries {
            let words = shlex::split(&entry.command).unwrap_or_default();
            if words.first().is_some_and(|program| seen.insert(program.clone())) {
                let registration = command::Registration { agent: self.agent, file: &file.path, words: &words };
                registration.check(entry.event == "PreToolUse", places, &self.install(file.scope), findings);
            }
        }
    }

    fn runs_only_managed(&self) -> bool {
        let mut switches = self.files.iter().flat_map(|file| self.agent.switches(file.scope, &file.json));
        switches.any(|switch| switch.spares_managed)
    }

    fn check_policy_holds(&self, findings: &mut Findings) {
        let is_set = |file: &Loaded| self.agent.switches(file.scope, &file.json).contains(&claude::MANAGED_ONLY);
        let is_claude = self.agent == Agent::Claude;
        if !self.is_managed() || is_claude && !self.files.iter().any(is_set) {
            let finding = format_args!("a user or project can evade the policy in {}'s settings", self.agent.title());
            let fix = self.install(SettingsScope::Managed) + if is_claude { " --managed-only" } else { "" };
            findings.add(Warning, "policy-escape", finding, fix);
        }
    }
}
