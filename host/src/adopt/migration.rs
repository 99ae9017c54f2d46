//! Puts back the hooks that version 0.2.0 and earlier built into plugins, so that they run as themselves again.
//!
//! A hook's native entry comes back before its plugin goes, so being killed leaves at least one of the two in force.
//! Each step can be repeated, and the ledger is saved last, so that the next run finishes the work.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::identity::Owner;
use super::ledger::is_install_unused;
use super::{Effect, Ledger, MovedHook, Progress, Selection, Snapshot};
use crate::agent::{self, Agent};
use crate::config::{Approval, Editor, Entry, LayerFile, Project, Section};
use crate::confine;
use crate::model::{Grants, Layer, Mode, Name, Power, Source, sensitive};
use crate::store::{Installation, files};

/// The hooks that an `adopt` is to put back and confine.
pub struct Migration {
    pub hooks: Vec<ReturningHook>,
}

/// One hook that is to go back.
pub struct ReturningHook {
    pub hook: MovedHook,
    /// Why it does not.
    pub stays: Option<&'static str>,
    /// What it had, and would lack under the standard grants.
    grants: Grants,
}

impl ReturningHook {
    fn new(installation: &Installation, hook: MovedHook) -> Self {
        let config = config_file(installation, &hook).draft().and_then(|draft| draft.config());
        let entry: Entry = config.and_then(|config| config.entry(&hook.name).cloned()).unwrap_or_default();
        let stays = if hook.missing_project().is_some() {
            Some("its project is gone")
        } else if entry.mode != Mode::Enforce {
            Some("its `mode` is not `enforce`, which its own entry could not say")
        } else {
            None
        };
        Self { stays, grants: beyond_standard(entry.grant, &hook), hook }
    }
}

impl Migration {
    pub fn plan(installation: &Installation, ledger: &Ledger, selection: &Selection) -> Self {
        let hooks = selected(ledger, selection).into_iter().map(|hook| ReturningHook::new(installation, hook));
        Self { hooks: hooks.collect() }
    }

    pub fn changes_anything(&self) -> bool {
        self.returning().next().is_some()
    }

    pub fn carry_out(&self, installation: &Installation, ledger: &mut Ledger, report: &dyn Fn(Progress)) -> Result<()> {
        for ReturningHook { hook, grants, .. } in self.returning().filter(|it| it.grants != Grants::default()) {
            let owner = hook.project.clone().map_or(Owner::User, Owner::Project);
            let name = owner.name_for(&agent::command_line(&hook.native.entry));
            Editor::edit(&installation.folders, Layer::User, &installation.folders.config(), |editor| {
                editor.section = Section::Adopted;
                editor.extend(&name, "grant", toml::Table::try_from(grants)?)
            })?;
        }
        let hooks: Vec<_> = self.returning().map(|it| it.hook.clone()).collect();
        restore(installation, ledger, &hooks, Purpose::Confine, report)
    }

    fn returning(&self) -> impl Iterator<Item = &ReturningHook> {
        self.hooks.iter().filter(|it| it.stays.is_none())
    }
}

/// Restores the selected hooks, and returns how many there were.
pub fn undo(
    installation: &Installation,
    ledger: &mut Ledger,
    selection: &Selection,
    effect: Effect,
    report: &dyn Fn(Progress),
) -> Result<usize> {
    let selected = selected(ledger, selection);
    let count = selected.len();
    let mut restorable = Vec::new();
    for hook in selected {
        match hook.missing_project() {
            // The project may only have been moved or unmounted, and the ledger has the last copy of its entry.
            Some(root) => report(Progress::ProjectIsGone { hook: &hook, root }),
            None => restorable.push(hook),
        }
    }
    if effect == Effect::Real {
        restore(installation, ledger, &restorable, Purpose::Undo, report)?;
    }
    restorable.iter().map(Progress::RestoredHook).for_each(report);
    Ok(count)
}

fn selected(ledger: &Ledger, selection: &Selection) -> Vec<MovedHook> {
    ledger.moved.iter().filter(|hook| selection.contains(Agent::Claude, &hook.settings)).cloned().collect()
}

/// Why hooks go back to their entries.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// To be confined there, for which hookcell stays installed.
    Confine,
    Undo,
}

fn restore(
    installation: &Installation,
    ledger: &mut Ledger,
    hooks: &[MovedHook],
    purpose: Purpose,
    report: &dyn Fn(Progress),
) -> Result<()> {
    if hooks.is_empty() {
        return Ok(());
    }
    hooks.iter().try_for_each(|hook| restore_one(installation, hook, report))?;
    hooks.iter().try_for_each(|hook| remove_emptied_config(installation, hook, hooks))?;
    ledger.moved.retain(|other| !hooks.contains(other));
    let may_uninstall = ledger.moved.is_empty() && is_install_unused(&installation.folders);
    let is_done = |path: &Path| !ledger.changes.contains_key(path) && ledger.moved.iter().all(|it| it.settings != path);
    let done: Vec<_> = ledger.snapshots.keys().filter(|path| is_done(path)).cloned().collect();
    for path in done {
        let Some(snapshot) = ledger.snapshots.shift_remove(&path) else { continue };
        let Ok(Some(now)) = files::read_text(&path) else { continue };
        if !is_untouched(&path, &now, &snapshot, hooks) {
            continue;
        }
        if snapshot.installs() && purpose == Purpose::Confine {
            // hookcell stays in the file for now, and a later undo gives back what was there before it.
            ledger.snapshots.insert(path, Snapshot { after: now, ..snapshot });
        } else if may_uninstall || !snapshot.installs() {
            snapshot.give_back(&path, &now)?;
        }
    }
    ledger.save(&installation.folders)
}

/// Whether nothing has changed in a file since it was adopted, except that the entries of `hooks` are back.
fn is_untouched(path: &Path, now: &str, snapshot: &Snapshot, hooks: &[MovedHook]) -> bool {
    let Ok(mut expected) = Agent::Claude.settings_from(path, Some(snapshot.after.clone())) else { return false };
    let mut returned = hooks.iter().filter(|hook| hook.settings == path);
    returned.all(|hook| hook.native.add_to(&mut expected).is_ok()) && expected.text() == now
}

fn restore_one(installation: &Installation, hook: &MovedHook, report: &dyn Fn(Progress)) -> Result<()> {
    files::edit_afresh(|| {
        let mut settings = Agent::Claude.open(&hook.settings)?;
        hook.native.add_to(&mut settings)?;
        settings.save_if_changed()
    })?;
    let file = config_file(installation, hook);
    let plugin = hook.plugin_path(&installation.folders);
    let written = toml::Value::from(file.written(&Source::File(plugin.clone()))?);
    // The user may have given the name to another hook since.
    if file.draft()?.keys(&hook.name).is_some_and(|keys| keys.get("plugin") == Some(&written)) {
        let saved = file.edit(|editor| {
            editor.remove(&hook.name);
            Ok(())
        })?;
        if saved.needs_trust {
            report(Progress::NeedsTrust);
        }
    }
    let _ = fs::remove_file(plugin);
    Ok(())
}

/// Takes away the `hookcell.toml` of a hook's project, and its approval, if they held only `restored` hooks.
fn remove_emptied_config(installation: &Installation, hook: &MovedHook, restored: &[MovedHook]) -> Result<()> {
    let Some(root) = &hook.project else { return Ok(()) };
    let draft = config_file(installation, hook).draft()?;
    if !draft.path.exists() || !draft.before.trim().is_empty() {
        return Ok(());
    }
    let project = Project::find(&installation.folders, root);
    if let Some(trust) = project.trust.filter(|_| project.root == *root) {
        let is_restored = |name: &Name| restored.iter().any(|it| it.project == hook.project && it.name == *name);
        let Ok(approved) = trust.approval.and_then(|approval| approval.file(root)) else { return Ok(()) };
        if trust.main_checkout.is_some() || !approved.content.hooks.keys().all(is_restored) {
            return Ok(());
        }
        Approval::revoke(&installation.folders, &trust.key)?;
    }
    files::remove_unchanged(&draft.path, &draft.before)
}

/// The `hookcell.toml` that the hook was moved into.
fn config_file<'a>(installation: &'a Installation, hook: &MovedHook) -> LayerFile<'a> {
    let folders = &installation.folders;
    match &hook.project {
        Some(root) => LayerFile { installation, layer: Layer::Project, folder: root.clone(), root: root.clone() },
        None => LayerFile { installation, layer: Layer::User, folder: folders.config(), root: folders.home.clone() },
    }
}

fn beyond_standard(mut had: Grants, hook: &MovedHook) -> Grants {
    had.read.retain(|path| sensitive::secret_paths().find(path).is_some());
    had.write.retain(|path| path.starts_with(['/', '~']));
    had.env.retain(|name| confine::is_credential_name(name));
    had.powers.retain(|power| hook.project.is_some() && matches!(power, Power::Approve | Power::Rewrite));
    let Grants { read, write, env, socket, powers, .. } = had;
    Grants { read, write, env, socket, powers, ..Grants::default() }
}
