//! Checks the agents' side: whether their settings make them call hookcell, and heed it.

use std::collections::HashSet;
use std::path::Path;

use clap::ValueEnum;

use super::Level::{Problem, Warning};
use super::native::Silenced;
use super::{Findings, command, elsewhere, native};
use crate::adopt::Survey;
use crate::agent::{Agent, Caller, HookEntry, LoadedFile, SettingsScope, Switch, SwitchForm, words_of};
use crate::config::Policy;
use crate::model::{EventKind, Role};
use crate::store::{BaseFolders, CONFIG_FILE, Folders};

/// What one agent reads.
struct Settings {
    agent: Agent,
    /// The files that it accepts, and then those that hookcell only reads.
    files: Vec<LoadedFile>,
    /// The entries that call hookcell, each with the index of its file.
    ours: Vec<(usize, HookEntry)>,
}

pub fn check(only: Option<Agent>, folders: &Folders, root: &Path, findings: &mut Findings) {
    let bases = BaseFolders { home: &folders.home, root };
    let policy = Policy::read(folders).unwrap_or_default();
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
            settings.check_runs_once(bases, findings);
        } else {
            let level = if all.iter().any(is_installed) { Warning } else { Problem };
            let finding = format_args!("{} does not call hookcell", settings.agent.title());
            findings.add(level, "not-installed", finding, settings.install(SettingsScope::User));
        }
        settings.check_native_hooks(bases, findings);
        if policy.restricts() {
            settings.check_policy_holds(findings);
        }
    }
    let managed_config = folders.managed().join(CONFIG_FILE);
    if all.iter().any(Settings::is_managed) && !managed_config.exists() {
        let finding =
            format_args!("the install is managed, but without {} no hook or policy is", managed_config.display());
        let fix = "Restore that file. An empty one says that the default guards are all that you want";
        findings.add(Warning, "no-managed-config", finding, fix);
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
        files.extend(agent.load_other_files(bases));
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

    fn check_native_hooks(&self, bases: BaseFolders, findings: &mut Findings) {
        let (agent, silenced) = (self.agent, Silenced::by(&self.switches()));
        let survey = &Survey::of(agent, bases);
        native::check(agent, bases, survey, silenced, findings);
        elsewhere::Search { agent, bases, survey, silenced }.check(&self.files, findings);
    }

    fn check_switches(&self, findings: &mut Findings) {
        let inherited = self.agent.profile().switches.iter().filter_map(Switch::thrown_in_environment);
        for name in inherited.filter(|_| !self.is_managed()) {
            let finding = format_args!("the variable {name} keeps {} from calling hookcell", self.agent.title());
            let fix = format_args!("Unset it, or withstand it: {}", self.install(SettingsScope::Managed));
            findings.add(Problem, "hooks-disabled", finding, fix);
        }
        for file in &self.files {
            for switch in self.agent.switches(file.scope, &file.json) {
                let spares = switch.spares_managed
                    && (switch.managed_only
                        || switch.form == SwitchForm::Variable
                        || file.scope != SettingsScope::Managed);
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
            let kind = EventKind::named(&entry.event).unwrap_or(EventKind::UNKNOWN);
            let is_guarded = kind.role == Role::Guarded;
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
            if (is_guarded || kind.role == Role::Stop) && entry.timeout < kind.timeout() {
                let seconds = kind.timeout().as_secs();
                let finding = format_args!("an entry in {path} gives up on hookcell before its {seconds}s are over");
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

    fn check_runs_once(&self, bases: BaseFolders, findings: &mut Findings) {
        let mut caller = Caller::expected(Some(self.agent), None);
        let _ = caller.read(command::harmless_call(self.agent, bases));
        let mut commands = HashSet::new();
        let mut files = Vec::new();
        let silenced = Silenced::by(&self.switches());
        for (file, entry) in self.ours().filter(|(_, entry)| entry.event == "PreToolUse") {
            let is_skipped = !silenced.spares(Some(file.scope))
                || self.agent.adapter().skip(entry, file, &self.files, bases.home).is_some();
            // An agent runs equal commands once.
            if !is_skipped && !steps_aside(entry, &caller, bases.home) && commands.insert(&entry.command) {
                files.push(file.path.display().to_string());
            }
        }
        if files.len() > 1 {
            let (title, files) = (self.agent.title(), files.join(" and "));
            let finding = format_args!("{title} runs the hooks more than once for a call, from {files}");
            let fix =
                format_args!("Keep hookcell's entries in one of them, or run `{}`", self.install(SettingsScope::User));
            findings.add(Warning, "runs-twice", finding, fix);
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

/// Whether `hookcell run` would leave this call to another entry. One that names an agent and no scope never does.
fn steps_aside(entry: &HookEntry, caller: &Caller, home: &Path) -> bool {
    let words = words_of(&entry.command);
    let value_of = |flag: &str| words.iter().skip_while(|word| *word != flag).nth(1);
    let scope = value_of("--scope").and_then(|name| SettingsScope::from_str(name, false).ok());
    value_of("--agent").is_some() == scope.is_some() && caller.is_judged_elsewhere(scope, home)
}
