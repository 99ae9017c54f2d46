//! Puts back the hooks that version 0.2.0 and earlier built into plugins, so that they run as themselves again.
//!
//! A hook's native entry comes back before its plugin goes, so being killed leaves at least one of the two in force.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::adopt::identity::Owner;
use crate::adopt::{Ledger, MovedHook, Snapshot};
use crate::agent::Agent;
use crate::cli::manage::Target;
use crate::cli::terminal::{self, BOLD, DIM, GOOD, WARN, outside};
use crate::config::{Approval, Editor, Entry, Project, Section};
use crate::confine;
use crate::model::{Grants, Layer, Mode, Power, Source, sensitive};
use crate::store::Installation;
use crate::store::files;

/// One hook that is to go back.
pub struct Return {
    pub hook: MovedHook,
    /// Why it does not.
    pub stays: Option<&'static str>,
    /// What it had, and would lack under the standard grants.
    grants: Grants,
}

impl Return {
    pub fn describe(&self, file: &str) -> String {
        let name = format!("{BOLD}{}{BOLD:#}", self.hook.name);
        match self.stays {
            None => {
                format!("{GOOD}Returns{GOOD:#}     {name}  {DIM}from a plugin to its entry in {file}, confined{DIM:#}")
            }
            Some(reason) => format!("{WARN}Stays{WARN:#}       {name}  {DIM}as a plugin, since {reason}{DIM:#}"),
        }
    }
}

pub fn plan(installation: &Installation, ledger: &Ledger, is_chosen: &dyn Fn(Agent, &Path) -> bool) -> Vec<Return> {
    let plan_one = |hook: &MovedHook| {
        let config = target(installation, hook).draft().and_then(|draft| draft.config());
        let entry: Entry = config.and_then(|config| config.entry(&hook.name).cloned()).unwrap_or_default();
        let stays = if hook.project.as_ref().is_some_and(|root| !root.exists()) {
            Some("its project is gone")
        } else if entry.mode != Mode::Enforce {
            Some("its `mode` is not `enforce`, which its own entry could not say")
        } else {
            None
        };
        Return { hook: hook.clone(), stays, grants: beyond_standard(entry.grant, hook) }
    };
    ledger.moved.iter().filter(|hook| is_chosen(Agent::Claude, &hook.settings)).map(plan_one).collect()
}

pub fn carry_out(installation: &Installation, ledger: &mut Ledger, returns: &[Return]) -> Result<()> {
    let returns: Vec<_> = returns.iter().filter(|it| it.stays.is_none()).collect();
    for Return { hook, grants, .. } in returns.iter().filter(|it| it.grants != Grants::default()) {
        let owner = hook.project.clone().map_or(Owner::User, Owner::Project);
        let name = owner.name_for(&crate::agent::command_line(&hook.native.entry));
        Editor::edit(&installation.folders, Layer::User, &installation.folders.config(), |editor| {
            editor.section = Section::Adopted;
            editor.extend(&name, "grant", toml::Table::try_from(grants)?)
        })?;
    }
    restore(installation, ledger, &returns.iter().map(|it| it.hook.clone()).collect::<Vec<_>>(), Purpose::Confine)
}

/// Restores the chosen hooks, and returns how many there were.
pub fn undo(
    installation: &Installation,
    ledger: &mut Ledger,
    is_chosen: &dyn Fn(Agent, &Path) -> bool,
    dry_run: bool,
) -> Result<usize> {
    let mut chosen: Vec<_> = ledger.moved.iter().filter(|it| is_chosen(Agent::Claude, &it.settings)).cloned().collect();
    let count = chosen.len();
    // It may only have been moved or unmounted, and the ledger has the last copy of its entry.
    for hook in chosen.extract_if(.., |hook| hook.project.as_ref().is_some_and(|root| !root.exists())) {
        let (name, root) = (&hook.name, hook.project.unwrap_or_default());
        terminal::warning(format_args!("{} is gone, so `{name}` can be restored only once it is back", root.display()));
    }
    if !dry_run {
        restore(installation, ledger, &chosen, Purpose::Undo)?;
    }
    for hook in &chosen {
        let verb = if dry_run { "Would restore" } else { "Restored" };
        terminal::say(outside(format_args!("{verb} `{}` in {}", hook.name, hook.settings.display())));
    }
    Ok(count)
}

/// Why hooks go back to their entries.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// To be confined there, for which hookcell stays installed.
    Confine,
    Undo,
}

fn restore(installation: &Installation, ledger: &mut Ledger, hooks: &[MovedHook], purpose: Purpose) -> Result<()> {
    if hooks.is_empty() {
        return Ok(());
    }
    // Putting an entry back changes its file, so this is found out first.
    let untouched = untouched_files(ledger);
    for hook in hooks {
        restore_one(installation, hook)?;
        ledger.moved.retain(|other| other != hook);
        ledger.save(&installation.folders)?;
    }
    let may_uninstall = ledger.moved.is_empty() && super::is_install_unused(installation);
    let is_done = |path: &Path| !ledger.changes.contains_key(path) && ledger.moved.iter().all(|it| it.settings != path);
    let done: Vec<_> = ledger.snapshots.keys().filter(|path| is_done(path)).cloned().collect();
    for path in done {
        let Some(snapshot) = ledger.snapshots.shift_remove(&path) else { continue };
        if !untouched.contains(&path) {
            continue;
        }
        if snapshot.installs() && purpose == Purpose::Confine {
            // hookcell stays in the file for now, and a later undo gives back what was there before it.
            let after = files::read_text(&path)?.unwrap_or_default();
            ledger.snapshots.insert(path, Snapshot { after, ..snapshot });
        } else if may_uninstall || !snapshot.installs() {
            snapshot.give_back(&path)?;
        }
    }
    ledger.save(&installation.folders)
}

/// The files that nobody has edited since they were adopted.
fn untouched_files(ledger: &Ledger) -> Vec<PathBuf> {
    let mut untouched = Vec::new();
    for (path, snapshot) in &ledger.snapshots {
        if files::read_text(path).is_ok_and(|now| now.as_ref() == Some(&snapshot.after)) {
            untouched.push(path.clone());
        }
    }
    untouched
}

fn restore_one(installation: &Installation, hook: &MovedHook) -> Result<()> {
    if !hook.is_native()? {
        let mut settings = Agent::Claude.open(&hook.settings)?;
        hook.native.add_to(&mut settings)?;
        settings.save()?;
    }
    let (target, plugin) = (target(installation, hook), hook.plugin_path(&installation.folders));
    let written = toml::Value::from(target.written(&Source::File(plugin.clone()))?);
    // The user may have given the name to another hook since.
    if target.draft()?.keys(&hook.name).is_some_and(|keys| keys.get("plugin") == Some(&written)) {
        let saved = target.edit(|editor| {
            editor.remove(&hook.name);
            Ok(())
        })?;
        if hook.project.is_some() && saved.text().trim().is_empty() && target.is_trusted()? {
            Approval::revoke(&installation.folders, &Project::key_of(&target.folder))?;
            fs::remove_file(saved.path)?;
        }
    }
    let _ = fs::remove_file(plugin);
    Ok(())
}

/// The `hookcell.toml` that the hook was moved into.
fn target<'a>(installation: &'a Installation, hook: &MovedHook) -> Target<'a> {
    let (folders, project) = (&installation.folders, hook.project.as_ref());
    let (layer, folder) = project.map_or((Layer::User, folders.config()), |root| (Layer::Project, root.clone()));
    Target { installation, layer, folder, root: project.unwrap_or(&folders.home).clone() }
}

fn beyond_standard(mut had: Grants, hook: &MovedHook) -> Grants {
    had.read.retain(|path| sensitive::secret_paths().find(path).is_some());
    had.write.retain(|path| path.starts_with(['/', '~']));
    had.env.retain(|name| confine::is_credential_name(name));
    had.powers.retain(|power| hook.project.is_some() && matches!(power, Power::Approve | Power::Rewrite));
    let Grants { read, write, env, socket, powers, .. } = had;
    Grants { read, write, env, socket, powers, ..Grants::default() }
}
