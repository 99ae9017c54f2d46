//! Puts native hooks back.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::target;
use crate::adopt::{Ledger, Record, Snapshot};
use crate::agent::Agent;
use crate::cli::pipeline::Installation;
use crate::cli::terminal::{self, outside};
use crate::config::{Approval, Project};
use crate::store::{CONFIG_FILE, files};

/// Restores the chosen hooks, and returns how many there were.
pub fn restore(installation: &Installation, is_chosen: &dyn Fn(&Record) -> bool, dry_run: bool) -> Result<usize> {
    let folders = &installation.folders;
    let has_any = Ledger::read(folders)?.records.iter().any(is_chosen);
    let _lock = (has_any && !dry_run).then(|| Ledger::lock(folders)).transpose()?;
    let mut ledger = Ledger::read(folders)?;
    let chosen: Vec<_> = ledger.records.iter().filter(|record| is_chosen(record)).cloned().collect();
    let is_as_left =
        |path: &Path, it: &Snapshot| files::read_text(path).is_ok_and(|now| now.as_ref() == Some(&it.after));
    let untouched: Vec<_> =
        ledger.snapshots.iter().filter(|(path, it)| is_as_left(path, it)).map(|(path, _)| path.clone()).collect();

    for record in &chosen {
        // It may only have been moved or unmounted, and the record is the last copy of its entry.
        if let Some(root) = record.project.as_ref().filter(|root| !root.exists()) {
            let (name, root) = (&record.name, root.display());
            terminal::warning(format_args!("{root} is gone, so `{name}` can be restored only once it is back"));
            continue;
        }
        if !dry_run {
            restore_one(installation, record)?;
            ledger.records.retain(|other| other != record);
            ledger.save(folders)?;
        }
        let verb = if dry_run { "Would restore" } else { "Restored" };
        terminal::say(outside(format_args!("{verb} `{}` in {}", record.name, record.settings.display())));
    }
    if !dry_run && !chosen.is_empty() {
        // The entries that adopting installed go too, unless other hooks have come to need them.
        let is_unused = ledger.records.is_empty()
            && target(installation, None).draft().is_ok_and(|draft| draft.names().is_empty())
            && !folders.managed().join(CONFIG_FILE).exists()
            && fs::read_dir(folders.trust()).into_iter().flatten().next().is_none();
        for (path, snapshot) in std::mem::take(&mut ledger.snapshots) {
            let is_done = ledger.records.iter().all(|record| record.settings != path);
            if is_done && untouched.contains(&path) && (is_unused || !snapshot.installs()) {
                match snapshot.before.as_bytes() {
                    [] => fs::remove_file(&path)?,
                    before => files::write_users(&path, before)?,
                }
            } else if !ledger.records.is_empty() {
                ledger.snapshots.insert(path, snapshot);
            }
        }
        ledger.save(folders)?;
    }
    Ok(chosen.len())
}

/// Notes that the user wants hookcell in this file, so that undoing leaves it there.
pub fn keep_installed(installation: &Installation, settings: &Path) -> Result<()> {
    let folders = &installation.folders;
    if !Ledger::read(folders)?.snapshots.contains_key(settings) {
        return Ok(());
    }
    let _lock = Ledger::lock(folders)?;
    let mut ledger = Ledger::read(folders)?;
    ledger.snapshots.shift_remove(settings);
    ledger.save(folders)
}

fn restore_one(installation: &Installation, record: &Record) -> Result<()> {
    if !record.is_native()? {
        let mut settings = Agent::Claude.open(&record.settings)?;
        record.native.add_to(&mut settings)?;
        settings.save()?;
    }
    let (target, plugin) = (target(installation, record.project.as_deref()), record.plugin_path(&installation.folders));
    let written = toml::Value::from(target.written(&crate::hook::Source::File(plugin.clone()))?);
    // The user may have given the name to another hook since.
    if target.draft()?.keys(&record.name).is_some_and(|keys| keys.get("plugin") == Some(&written)) {
        let saved = target.edit(|editor| {
            editor.remove(&record.name);
            Ok(())
        })?;
        if record.project.is_some() && saved.text().trim().is_empty() && target.is_trusted()? {
            Approval::revoke(&installation.folders, &Project::key_of(&target.folder))?;
            fs::remove_file(saved.path)?;
        }
    }
    let _ = fs::remove_file(plugin);
    Ok(())
}
