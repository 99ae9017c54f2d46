//! Plans the changes that confine the agents' hooks, and makes them.
//!
//! The ledger is saved before each file, and each file in one step, so being killed leaves every hook running.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde_json::Value;

use super::ledger::{Changes, Replaced};
use super::prefix::{self, Setup};
use super::survey::is_committed;
use super::{Found, Ledger, Standing, Survey, wrapper};
use crate::agent::settings::SettingsFile;
use crate::agent::{self, Agent, Places, SettingsScope};
use crate::store::Folders;

/// What adopting does about one hook.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// It is confined already, or will be by the prefix.
    Covered,
    Wrap,
    Leave(&'static str),
}

pub struct Plan {
    pub hooks: Vec<(Found, Step)>,
    /// The settings file that is to name our prefix, unless it does.
    pub prefix_file: Option<PathBuf>,
    /// Claude Code's file that is to call hookcell, which names unconfined hooks at the start of a session.
    pub install_file: Option<PathBuf>,
    /// Whose settings those two are.
    scope: SettingsScope,
    /// A file of higher rank that sets another prefix.
    pub overrider: Option<PathBuf>,
}

impl Plan {
    /// For the hooks of `agents`. With `scope` `Local`, the prefix is set for this project alone.
    pub fn new(agents: &[Agent], scope: SettingsScope, places: Places) -> Result<Self> {
        let mut plan = Self { hooks: Vec::new(), prefix_file: None, install_file: None, scope, overrider: None };
        for &agent in agents {
            let survey = Survey::of(agent, places);
            if agent == Agent::Claude {
                plan.plan_prefix(&survey, places)?;
            }
            let overridden = plan.overrider.is_some();
            plan.hooks.extend(survey.hooks.into_iter().map(|found| {
                let step = step_for(&found, overridden);
                (found, step)
            }));
        }
        Ok(plan)
    }

    fn plan_prefix(&mut self, survey: &Survey, places: Places) -> Result<()> {
        let scope = self.scope;
        let file = Agent::Claude.settings_file(scope, places).context("Claude Code has no such settings")?;
        let settings = Agent::Claude.open_accepted(&file).context("Claude Code ignores the file that is to confine")?;
        anyhow::ensure!(
            scope == SettingsScope::User || !is_committed(&file),
            "{} is committed, so it was left alone",
            file.display()
        );
        let has_us = |path: &PathBuf| Agent::Claude.open(path).is_ok_and(|it| it.entries().iter().any(|it| it.is_ours));
        let wider =
            [SettingsScope::Managed, SettingsScope::User].map(|scope| Agent::Claude.files_of(scope, places)).concat();
        if !has_us(&file) && !wider.iter().any(has_us) {
            self.install_file = Some(file.clone());
        }
        let below =
            if scope == SettingsScope::Local { &[SettingsScope::User, SettingsScope::Project][..] } else { &[] };
        let outranked: Vec<_> = below.iter().filter_map(|it| Agent::Claude.settings_file(*it, places)).collect();
        let other = survey.other_prefix().map(Path::to_owned);
        self.overrider = other.filter(|other| *other != file && !outranked.contains(other));

        let current = settings.json()["env"][prefix::VARIABLE].as_str().filter(|current| prefix::is_ours(current));
        let works = |link: &str| Setup::beside(link.as_ref()).is_ok() && agent::is_this_program(link.as_ref());
        self.prefix_file = (!current.is_some_and(works)).then_some(file);
        Ok(())
    }

    pub fn changes_anything(&self) -> bool {
        self.prefix_file.is_some() || self.install_file.is_some() || self.wrapped().next().is_some()
    }

    pub fn wrapped(&self) -> impl Iterator<Item = &Found> {
        self.hooks.iter().filter(|(_, step)| *step == Step::Wrap).map(|(found, _)| found)
    }

    pub fn carry_out(&self, ledger: &mut Ledger, folders: &Folders) -> Result<()> {
        let mut files = IndexMap::new();
        files.extend(self.install_file.iter().chain(&self.prefix_file).map(|file| (file, Agent::Claude)));
        files.extend(self.wrapped().map(|found| (&found.file, found.agent)));
        files.into_iter().try_for_each(|(file, agent)| self.change(agent, file, ledger, folders))
    }

    /// Makes all changes to one file at once. It is read afresh, as the agent may have saved it since the plan was made.
    fn change(&self, agent: Agent, file: &Path, ledger: &mut Ledger, folders: &Folders) -> Result<()> {
        let mut settings = agent.open(file)?;
        let mut changes = ledger.changes.get(file).cloned().unwrap_or(Changes { agent, ..Changes::default() });
        if self.install_file.as_deref() == Some(file) {
            settings.set_ours(&agent.entries(&agent::program()?, self.scope))?;
        }
        if self.prefix_file.as_deref() == Some(file) {
            set_prefix(&mut settings, &mut changes, folders)?;
        }
        for found in self.wrapped().filter(|found| found.file == file) {
            wrap(found, &mut settings, &mut changes, &folders.home)?;
        }
        ledger.note_texts(file, &settings.before, settings.text());
        ledger.changes.insert(file.into(), changes);
        ledger.save(folders)?;
        if settings.is_changed() { settings.save() } else { Ok(()) }
    }
}

fn step_for(found: &Found, is_prefix_overridden: bool) -> Step {
    match (found.standing, found.scope) {
        (Standing::BehindPrefix, _) if is_prefix_overridden => Step::Leave("another shell prefix outranks hookcell's"),
        (Standing::BehindPrefix | Standing::Wrapped, _) => Step::Covered,
        (Standing::Borrowed, _) => Step::Leave("this agent runs Claude Code's hooks without the shell prefix"),
        (Standing::SelfGranted, _) => Step::Leave("its entry picks its own grants or name"),
        (Standing::Bare, Some(SettingsScope::User)) => Step::Wrap,
        (Standing::Bare, Some(SettingsScope::Managed)) => Step::Leave("its file is the administrator's"),
        (Standing::Bare, Some(SettingsScope::Project)) => {
            Step::Leave("its entry would have to change, in a shared file")
        }
        (Standing::Bare, _) if is_committed(&found.file) => {
            Step::Leave("its entry would have to change, in a committed file")
        }
        (Standing::Bare, _) => Step::Wrap,
    }
}

fn set_prefix(settings: &mut SettingsFile, changes: &mut Changes, folders: &Folders) -> Result<()> {
    let (link, agent_folder) = (prefix::link_for(&settings.path, folders)?, Agent::Claude.folder(&folders.home));
    let before = if prefix_in(settings).is_some_and(|current| prefix::is_ours(&current)) {
        changes.prefix.take().and_then(|replaced| replaced.before)
    } else {
        settings.written(prefix::POINTER)
    };
    let earlier = hidden_prefix(before.as_deref(), &agent_folder);
    Setup { agent_folder, earlier }.save(link.as_ref())?;
    let after = Value::from(link);
    settings.put(prefix::POINTER, &after.to_string())?;
    changes.prefix = Some(Replaced { before, after });
    Ok(())
}

/// The prefix that ours hides: the one that it `replaced`, else the user's, else the one that their shell exports.
fn hidden_prefix(replaced: Option<&str>, agent_folder: &Path) -> Option<String> {
    let users = || prefix_in(&Agent::Claude.open(&agent_folder.join("settings.json")).ok()?);
    let replaced: Option<String> = replaced.and_then(|json| serde_json::from_str(json).ok());
    let hidden = replaced.or_else(users).or_else(|| env::var(prefix::VARIABLE).ok())?;
    if prefix::is_ours(&hidden) {
        return Setup::beside(hidden.as_ref()).ok()?.earlier;
    }
    (!hidden.is_empty()).then_some(hidden)
}

fn prefix_in(settings: &SettingsFile) -> Option<String> {
    settings.json().pointer(prefix::POINTER)?.as_str().map(String::from)
}

fn wrap(found: &Found, settings: &mut SettingsFile, changes: &mut Changes, home: &Path) -> Result<()> {
    let is_it =
        |entry: &agent::Registered| (&entry.event, &entry.command) == (&found.entry.event, &found.entry.command);
    for entry in settings.entries().into_iter().filter(is_it) {
        let written = settings.json().pointer(&entry.pointer).cloned().unwrap_or_default();
        changes.outdated_reviews.extend(found.agent.review_of(home, &found.file, &entry));
        let mut members = IndexMap::new();
        for (key, after) in wrapper::wrapped_members(found.agent, &found.name, &entry.event, &written)? {
            let pointer = format!("{}/{key}", entry.pointer);
            let before = settings.written(&pointer);
            settings.put(&pointer, &after.to_string())?;
            members.insert(key.to_string(), Replaced { before, after });
        }
        if !changes.entries.contains(&members) {
            changes.entries.push(members);
        }
    }
    Ok(())
}
