//! Gives back the settings files that adopting has changed.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;

use super::ledger::{FileChanges, Replaced, is_install_unused};
use super::{Effect, Ledger, Progress, Selection, migration, prefix};
use crate::agent::SettingsFile;
use crate::store::{Folders, Installation, files};

/// Gives back the selected files and the hooks that were moved out of them. Returns how many of both there were.
pub fn undo(
    installation: &Installation,
    selection: &Selection,
    effect: Effect,
    report: &dyn Fn(Progress),
) -> Result<usize> {
    let folders = &installation.folders;
    // Taking the lock would make its folder, also for a user who has never adopted.
    let unlocked = Ledger::read(folders)?;
    if unlocked.changes.is_empty() && unlocked.moved.is_empty() {
        return Ok(0);
    }
    let _lock = Ledger::lock_for(effect, folders)?;
    let mut ledger = Ledger::read(folders)?;
    let selected = ledger.changes.iter().filter(|(file, changes)| selection.contains(changes.agent, file));
    let selected: Vec<_> = selected.map(|(file, changes)| (changes.agent, file.clone())).collect();
    if effect == Effect::Real {
        let reminders: IndexSet<_> =
            selected.iter().filter_map(|(agent, _)| agent.adapter().review_reminder()).collect();
        reminders.into_iter().map(Progress::NeedsReview).for_each(report);
    }
    for (_, file) in &selected {
        if effect == Effect::Real {
            restore(file, &mut ledger, folders)?;
        }
        report(Progress::RestoredFile(file));
    }
    Ok(selected.len() + migration::undo(installation, &mut ledger, selection, effect, report)?)
}

fn restore(file: &Path, ledger: &mut Ledger, folders: &Folders) -> Result<()> {
    files::edit_afresh(|| give_back(file, ledger, folders))?;
    // The link stays, since a session that is running has its path.
    ledger.changes.shift_remove(file);
    ledger.snapshots.shift_remove(file);
    ledger.save(folders)
}

fn give_back(file: &Path, ledger: &Ledger, folders: &Folders) -> Result<()> {
    // The file is gone if, for one, an update has replaced the plugin that had it.
    let (Some(changes), Some(now)) = (ledger.changes.get(file), files::read_text(file)?) else { return Ok(()) };
    let untouched = ledger.snapshots.get(file).filter(|snapshot| snapshot.is_untouched(&now));
    match untouched.filter(|snapshot| !snapshot.installs() || is_install_unused(folders)) {
        Some(snapshot) => snapshot.give_back(file, &now),
        None => undo_each(changes, &mut changes.agent.open(file)?),
    }
}

/// Puts back each member that still has the value that adopting gave it.
fn undo_each(changes: &FileChanges, settings: &mut SettingsFile) -> Result<()> {
    let is_as_left = |pointer: &str, member: &Replaced| settings.json().pointer(pointer) == Some(&member.after);
    let mut put_back = Vec::new();
    if let Some(member) = changes.prefix.as_ref().filter(|member| is_as_left(prefix::POINTER, member)) {
        put_back.push((prefix::POINTER.to_string(), member));
    }
    for entry in settings.entries() {
        let pointer = |key: &str| format!("{}/{key}", entry.pointer);
        let wrapped =
            changes.entries.iter().find(|it| it.iter().all(|(key, member)| is_as_left(&pointer(key), member)));
        put_back.extend(wrapped.into_iter().flatten().map(|(key, member)| (pointer(key), member)));
    }
    for (pointer, member) in put_back {
        match &member.before {
            Some(before) => settings.put(&pointer, before)?,
            None => settings.remove_at(&pointer)?,
        }
    }
    settings.save_if_changed()
}
