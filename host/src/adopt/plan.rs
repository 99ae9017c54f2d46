//! Plans the changes that confine the agents' hooks, and makes them.
//!
//! The ledger is saved before each file, and each file in one step, so being killed leaves every hook running.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::{IndexMap, IndexSet};

use super::ledger::FileChanges;
use super::prefix::{self, Setup};
use super::rewriting::{set_prefix, wrap};
use super::survey::is_committed;
use super::{Ledger, NativeHook, Standing, Survey};
use crate::agent::{self, Agent, SettingsScope};
use crate::store::{BaseFolders, Folders, Program, files};

/// What adopting does about one hook.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// It is confined already, or will be by the prefix.
    Covered,
    Wrap,
    Leave(&'static str),
}

pub struct AdoptionPlan {
    pub hooks: Vec<(NativeHook, Step)>,
    /// The settings file that is to name our prefix, unless it does.
    pub prefix_file: Option<PathBuf>,
    /// Claude Code's file that is to call hookcell, which names unconfined hooks at the start of a session.
    pub install_file: Option<PathBuf>,
    /// The scope of those two files.
    scope: SettingsScope,
    /// A file of higher rank that sets another prefix.
    pub overrider: Option<PathBuf>,
    program: Program,
}

impl AdoptionPlan {
    /// For the hooks of `agents`. With `scope` `Local`, the prefix is set for this project alone.
    pub fn new(agents: &[Agent], scope: SettingsScope, bases: BaseFolders) -> Result<Self> {
        let mut plan = Self::empty(scope, bases)?;
        for &agent in agents {
            let survey = Survey::of(agent, bases);
            if agent == Agent::Claude {
                plan.plan_prefix(&survey, bases)?;
            }
            for hook in survey.hooks {
                let step = step_for(&hook, plan.overrider.as_deref());
                plan.hooks.push((hook, step));
            }
        }
        Ok(plan)
    }

    /// Only sets the shell prefix in the file of that scope.
    pub fn for_prefix(scope: SettingsScope, bases: BaseFolders) -> Result<Self> {
        Ok(Self { prefix_file: Agent::Claude.settings_file(scope, bases), ..Self::empty(scope, bases)? })
    }

    fn empty(scope: SettingsScope, bases: BaseFolders) -> Result<Self> {
        let program = Program::for_this_user(&Folders { home: bases.home.into() }, bases.root)?;
        Ok(Self { hooks: Vec::new(), prefix_file: None, install_file: None, scope, overrider: None, program })
    }

    fn plan_prefix(&mut self, survey: &Survey, bases: BaseFolders) -> Result<()> {
        let scope = self.scope;
        let file = Agent::Claude.settings_file(scope, bases).context("Claude Code has no such settings")?;
        let settings = Agent::Claude.open_accepted(&file).context("Claude Code ignores the file that is to confine")?;
        ensure!(
            scope == SettingsScope::User || !is_committed(&file),
            "{} is committed, so it was left alone",
            file.display()
        );
        let has_us = |path: &PathBuf| Agent::Claude.is_installed_in(path);
        let wider =
            [SettingsScope::Managed, SettingsScope::User].map(|scope| Agent::Claude.files_of(scope, bases)).concat();
        if !has_us(&file) && !wider.iter().any(has_us) {
            self.install_file = Some(file.clone());
        }
        let below =
            if scope == SettingsScope::Local { &[SettingsScope::User, SettingsScope::Project][..] } else { &[] };
        let outranked: Vec<_> = below.iter().filter_map(|it| Agent::Claude.settings_file(*it, bases)).collect();
        let other = survey.other_prefix().map(Path::to_owned);
        self.overrider = other.filter(|other| *other != file && !outranked.contains(other));

        let current = settings.json()["env"][prefix::VARIABLE].as_str().filter(|current| prefix::is_ours(current));
        let leads_here = |link: &Path| link.exists() && link.read_link().is_ok_and(|it| it == self.program.path);
        let works = |link: &str| Setup::beside(link.as_ref()).is_ok() && leads_here(link.as_ref());
        if !current.is_some_and(works) {
            self.prefix_file = Some(file);
        }
        Ok(())
    }

    pub fn changes_anything(&self) -> bool {
        self.prefix_file.is_some() || self.install_file.is_some() || self.wrapped().next().is_some()
    }

    /// What to tell the user of the agents that skip a wrapped entry until it is reviewed.
    pub fn review_reminders(&self) -> IndexSet<&'static str> {
        self.wrapped().filter_map(|hook| hook.agent.adapter().review_reminder()).collect()
    }

    fn wrapped(&self) -> impl Iterator<Item = &NativeHook> {
        self.hooks.iter().filter(|(_, step)| *step == Step::Wrap).map(|(hook, _)| hook)
    }

    pub fn carry_out(&self, ledger: &mut Ledger, folders: &Folders) -> Result<()> {
        let mut changed = IndexMap::new();
        changed.extend(self.install_file.iter().chain(&self.prefix_file).map(|file| (file, Agent::Claude)));
        changed.extend(self.wrapped().map(|hook| (&hook.file, hook.agent)));
        self.program.put_in_place()?;
        for (file, agent) in changed {
            *ledger = files::edit_afresh(|| self.change(agent, file, ledger.clone(), folders))?;
        }
        Ok(())
    }

    /// Makes all changes to one file at once. It is read afresh, as the agent may have saved it since the plan was made.
    fn change(&self, agent: Agent, file: &Path, mut ledger: Ledger, folders: &Folders) -> Result<Ledger> {
        let mut settings = agent.open(file)?;
        let mut changes = ledger.changes.get(file).cloned().unwrap_or(FileChanges { agent, ..FileChanges::default() });
        if self.install_file.as_deref() == Some(file) {
            settings.set_ours(&agent.our_entries(&agent::program_word(&self.program)?, self.scope))?;
        }
        if self.prefix_file.as_deref() == Some(file) {
            set_prefix(&mut settings, &mut changes, &self.program, folders)?;
        }
        for hook in self.wrapped().filter(|hook| hook.file == file) {
            wrap(hook, &mut settings, &mut changes, &self.program, &folders.home)?;
        }
        ledger.note_texts(&settings);
        ledger.changes.insert(file.into(), changes);
        ledger.save(folders)?;
        settings.save_if_changed().map(|()| ledger)
    }
}

fn step_for(hook: &NativeHook, overrider: Option<&Path>) -> Step {
    match (hook.standing, hook.scope) {
        (Standing::BehindPrefix, _) if overrider.is_some() => Step::Leave("another shell prefix outranks hookcell's"),
        (Standing::BehindPrefix | Standing::Wrapped, _) => Step::Covered,
        (Standing::Borrowed, _) => Step::Leave("this agent runs Claude Code's hooks without the shell prefix"),
        (Standing::SelfGranted, _) => Step::Leave("its entry picks its own grants or name"),
        (Standing::Bare, Some(SettingsScope::User)) => Step::Wrap,
        (Standing::Bare, Some(SettingsScope::Managed)) => Step::Leave("its file is the administrator's"),
        (Standing::Bare, Some(SettingsScope::Project)) => {
            Step::Leave("its entry would have to change, in a shared file")
        }
        (Standing::Bare, _) if is_committed(&hook.file) => {
            Step::Leave("its entry would have to change, in a committed file")
        }
        (Standing::Bare, _) => Step::Wrap,
    }
}
