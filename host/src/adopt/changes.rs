//! Plans the changes that confine the agents' hooks, makes them, and undoes them.
//!
//! The ledger is saved before each file, and each file in one step, so being killed leaves every hook running.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde_json::Value;

use super::ledger::{Changes, Replaced};
use super::prefix::{self, Setup};
use super::{Found, Ledger, Standing, Survey, wrapper};
use crate::agent::settings::SettingsFile;
use crate::agent::{self, Agent, Places, Scope};
use crate::store::{Folders, files};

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
    /// The settings files that are to call hookcell, which names unconfined hooks at the start of a session.
    pub installs: Vec<(Agent, Scope, PathBuf)>,
    /// A file of higher rank that sets another prefix.
    pub overrider: Option<PathBuf>,
}

impl Plan {
    /// For the hooks of `agents`. With `scope` `Local`, the prefix is set for this project alone.
    pub fn new(agents: &[Agent], scope: Scope, places: Places) -> Result<Self> {
        let mut plan = Self { hooks: Vec::new(), prefix_file: None, installs: Vec::new(), overrider: None };
        for &agent in agents {
            let survey = Survey::of(agent, places);
            if agent == Agent::Claude {
                plan.plan_prefix(&survey, scope, places)?;
            }
            let overridden = plan.overrider.is_some();
            plan.hooks.extend(survey.hooks.into_iter().map(|found| {
                let step = step_for(&found, overridden);
                (found, step)
            }));
        }
        Ok(plan)
    }

    fn plan_prefix(&mut self, survey: &Survey, scope: Scope, places: Places) -> Result<()> {
        let file = Agent::Claude.settings_file(scope, places).context("Claude Code has no such settings")?;
        let settings = Agent::Claude.open_accepted(&file).context("Claude Code ignores the file that is to confine")?;
        anyhow::ensure!(
            scope == Scope::User || !is_committed(&file),
            "{} is committed, so it was left alone",
            file.display()
        );
        let has_us = |path: &PathBuf| Agent::Claude.open(path).is_ok_and(|it| it.entries().iter().any(|it| it.is_ours));
        let wider = [Scope::Managed, Scope::User].map(|scope| Agent::Claude.files_of(scope, places)).concat();
        if !has_us(&file) && !wider.iter().any(has_us) {
            self.installs.push((Agent::Claude, scope, file.clone()));
        }
        let outranked = [Scope::User, Scope::Project].map(|scope| Agent::Claude.settings_file(scope, places));
        let is_outranked =
            |other: &PathBuf| *other == file || scope == Scope::Local && outranked.contains(&Some(other.clone()));
        let other = survey.prefix.as_ref().filter(|(prefix, other)| !prefix::is_ours(prefix) && !is_outranked(other));
        self.overrider = other.map(|(_, other)| other.clone());

        let current = settings.json()["env"][prefix::VARIABLE].as_str().filter(|current| prefix::is_ours(current));
        let works = |link: &str| Setup::beside(link.as_ref()).is_ok() && agent::is_this_program(link.as_ref());
        self.prefix_file = (!current.is_some_and(works)).then_some(file);
        Ok(())
    }

    pub fn changes_anything(&self) -> bool {
        self.prefix_file.is_some() || !self.installs.is_empty() || self.wrapped().next().is_some()
    }

    pub fn wrapped(&self) -> impl Iterator<Item = &Found> {
        self.hooks.iter().filter(|(_, step)| *step == Step::Wrap).map(|(found, _)| found)
    }

    /// Each file is read afresh, as the agent may have saved it since the plan was made.
    pub fn carry_out(&self, ledger: &mut Ledger, folders: &Folders) -> Result<()> {
        for (agent, scope, file) in &self.installs {
            let entries = agent.entries(&agent::program()?, *scope);
            edit(*agent, file, ledger, folders, |settings, _| settings.set_ours(&entries))?;
        }
        if let Some(file) = &self.prefix_file {
            edit(Agent::Claude, file, ledger, folders, |settings, changes| set_prefix(settings, changes, folders))?;
        }
        for found in self.wrapped() {
            edit(found.agent, &found.file, ledger, folders, |settings, changes| wrap(found, settings, changes))?;
        }
        Ok(())
    }
}

fn step_for(found: &Found, is_prefix_overridden: bool) -> Step {
    match (found.standing, found.scope) {
        (Standing::BehindPrefix, _) if is_prefix_overridden => Step::Leave("another shell prefix outranks hookcell's"),
        (Standing::BehindPrefix | Standing::Wrapped, _) => Step::Covered,
        (Standing::Borrowed, _) => Step::Leave("this agent runs Claude Code's hooks without the shell prefix"),
        (Standing::Bare, Some(Scope::User)) => Step::Wrap,
        (Standing::Bare, Some(Scope::Managed)) => Step::Leave("its file is the administrator's"),
        (Standing::Bare, Some(Scope::Project)) => Step::Leave("its entry would have to change, in a shared file"),
        (Standing::Bare, _) if is_committed(&found.file) => {
            Step::Leave("its entry would have to change, in a committed file")
        }
        (Standing::Bare, _) => Step::Wrap,
    }
}

fn is_committed(file: &Path) -> bool {
    let file = files::real_path(file);
    let mut git = Command::new("git");
    // Listing the index would otherwise start the repository's own file monitor.
    git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--error-unmatch", "--"]).arg(&file);
    git.current_dir(file.parent().unwrap_or(&file)).stdin(Stdio::null());
    git.output().is_ok_and(|output| output.status.success())
}

fn edit(
    agent: Agent,
    file: &Path,
    ledger: &mut Ledger,
    folders: &Folders,
    change: impl FnOnce(&mut SettingsFile, &mut Changes) -> Result<()>,
) -> Result<()> {
    let mut settings = agent.open(file)?;
    let mut changes = ledger.changes.get(file).cloned().unwrap_or(Changes { agent, ..Changes::default() });
    change(&mut settings, &mut changes)?;
    ledger.note_texts(file, &settings.before, settings.text());
    ledger.changes.insert(file.into(), changes);
    ledger.save(folders)?;
    if settings.is_changed() { settings.save() } else { Ok(()) }
}

fn set_prefix(settings: &mut SettingsFile, changes: &mut Changes, folders: &Folders) -> Result<()> {
    let (link, agent_folder) = (prefix::link_for(&settings.path, folders)?, Agent::Claude.folder(&folders.home));
    let pointer = format!("/env/{}", prefix::VARIABLE);
    let is_ours_already = settings.json().pointer(&pointer).and_then(Value::as_str).is_some_and(prefix::is_ours);
    let before = match is_ours_already {
        true => changes.prefix.take().and_then(|earlier| earlier.before),
        false => settings.written(&pointer),
    };
    // Our setting hides one that is further down, and one that the user's shell exports.
    let users = Agent::Claude.open(&agent_folder.join("settings.json")).ok();
    let further_down = users.and_then(|users| users.json()["env"][prefix::VARIABLE].as_str().map(String::from));
    let own = before.as_ref().and_then(|json| serde_json::from_str(json).ok());
    let earlier = own.or(further_down).or_else(|| env::var(prefix::VARIABLE).ok());
    let earlier = match earlier {
        Some(ours) if prefix::is_ours(&ours) => Setup::beside(ours.as_ref()).ok().and_then(|setup| setup.earlier),
        other => other.filter(|earlier| !earlier.is_empty()),
    };
    Setup { agent_folder, earlier }.save(link.as_ref())?;
    let after = Value::from(link);
    settings.put(&pointer, &after.to_string())?;
    changes.prefix = Some(Replaced { before, after });
    Ok(())
}

fn wrap(found: &Found, settings: &mut SettingsFile, changes: &mut Changes) -> Result<()> {
    let is_it =
        |entry: &agent::Registered| (&entry.event, &entry.command) == (&found.entry.event, &found.entry.command);
    for entry in settings.entries().into_iter().filter(is_it) {
        let written = settings.json().pointer(&entry.pointer).cloned().unwrap_or_default();
        let mut members = IndexMap::new();
        for (key, after) in wrapper::wrapped_members(found.agent, &found.name, &written)? {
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

/// Undoes the changes to one file. `may_uninstall` if nothing else has come to need the entries that call hookcell.
pub fn restore(file: &Path, ledger: &mut Ledger, folders: &Folders, may_uninstall: bool) -> Result<()> {
    let Some(changes) = ledger.changes.get(file) else { return Ok(()) };
    let now = files::read_text(file)?;
    let is_usable = |it: &&super::Snapshot| now.as_ref() == Some(&it.after) && (may_uninstall || !it.installs());
    match ledger.snapshots.get(file).filter(is_usable) {
        Some(snapshot) if snapshot.before.is_empty() => fs::remove_file(file)?,
        Some(snapshot) => files::write_users(file, snapshot.before.as_bytes())?,
        // An update has replaced the plugin that had this file.
        None if now.is_none() => {}
        None => undo_each(changes, &mut changes.agent.open(file)?)?,
    }
    // The link stays, since a session that is running has its path.
    ledger.changes.shift_remove(file);
    ledger.snapshots.shift_remove(file);
    ledger.save(folders)
}

fn undo_each(changes: &Changes, settings: &mut SettingsFile) -> Result<()> {
    let mut put_back = Vec::new();
    put_back.extend(changes.prefix.iter().map(|prefix| (format!("/env/{}", prefix::VARIABLE), prefix)));
    for entry in settings.entries() {
        let is_as_left = |(key, member): (&String, &Replaced)| {
            settings.json().pointer(&format!("{}/{key}", entry.pointer)) == Some(&member.after)
        };
        let members = changes.entries.iter().find(|members| members.iter().all(is_as_left));
        put_back.extend(members.into_iter().flatten().map(|(key, it)| (format!("{}/{key}", entry.pointer), it)));
    }
    for (pointer, Replaced { before, after }) in put_back {
        match before {
            _ if settings.json().pointer(&pointer) != Some(after) => {}
            Some(before) => settings.put(&pointer, before)?,
            None => settings.remove_at(&pointer)?,
        }
    }
    if settings.is_changed() { settings.save() } else { Ok(()) }
}
