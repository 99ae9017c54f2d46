//! Gives back a settings file that adopting has changed.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::ledger::{Changes, Replaced};
use super::{Ledger, prefix};
use crate::agent::settings::SettingsFile;
use crate::store::{Folders, files};

/// `may_uninstall` if nothing else has come to need the entries that call hookcell.
pub fn restore(file: &Path, ledger: &mut Ledger, folders: &Folders, may_uninstall: bool) -> Result<()> {
    let Some(changes) = ledger.changes.get(file) else { return Ok(()) };
    // The file is gone if, for one, an update has replaced the plugin that had it.
    if let Some(now) = files::read_text(file)? {
        let untouched = ledger.snapshots.get(file).filter(|snapshot| snapshot.after == now);
        match untouched.filter(|snapshot| may_uninstall || !snapshot.installs()) {
            Some(snapshot) if snapshot.before.is_empty() && !file.is_symlink() => fs::remove_file(file)?,
            Some(snapshot) => files::write_users(file, snapshot.before.as_bytes())?,
            None => undo_each(changes, &mut changes.agent.open(file)?)?,
        }
    }
    // The link stays, since a session that is running has its path.
    ledger.changes.shift_remove(file);
    ledger.snapshots.shift_remove(file);
    ledger.save(folders)
}

/// Puts back each member that still has the value that adopting gave it.
fn undo_each(changes: &Changes, settings: &mut SettingsFile) -> Result<()> {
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
    if settings.is_changed() { settings.save() } else { Ok(()) }
}
