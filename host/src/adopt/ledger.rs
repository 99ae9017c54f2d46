//! What adopting has changed, so that it can be put back.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Effect, MovedHook};
use crate::agent::{Agent, SettingsFile};
use crate::config::{Approval, ConfigFile};
use crate::model::{Layer, text};
use crate::store::{CONFIG_FILE, Folders, Lock, files};

/// The other holder may be waiting for a person, so waiting long is no use.
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Each map is by settings file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The hooks that version 0.2.0 and earlier built into plugins. Adopting again moves them back.
    #[serde(rename = "records")]
    pub moved: Vec<MovedHook>,
    pub snapshots: IndexMap<PathBuf, Snapshot>,
    #[serde(default)]
    pub changes: IndexMap<PathBuf, FileChanges>,
    /// The home folder that these paths were noted in.
    #[serde(default)]
    home: Option<PathBuf>,
}

/// A settings file before and after adopting. While it is still as it was left, it can be given back byte for byte.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub before: String,
    /// Tells an empty file from none.
    #[serde(default)]
    pub existed: bool,
    pub after: String,
    /// The text that the latest change replaces. An `adopt` that is killed before it can save leaves that.
    #[serde(default)]
    pub replaced: Option<String>,
}

/// The changes to one file, each of which can be undone whatever else has been edited since.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FileChanges {
    pub agent: Agent,
    /// Claude Code's shell prefix.
    pub prefix: Option<Replaced>,
    /// The members of each entry that was wrapped.
    pub entries: Vec<IndexMap<String, Replaced>>,
    /// The agent's reviews of those entries as they were. It skips an entry until it has a new one.
    #[serde(default)]
    pub outdated_reviews: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    /// The JSON as it was written, or `None` if there was no such member.
    pub before: Option<String>,
    pub after: Value,
}

impl Snapshot {
    /// Makes `file` what it was before, which may be no file. Fails if it no longer has the text `now`.
    pub fn give_back(&self, file: &Path, now: &str) -> Result<()> {
        if self.before.is_empty() && !self.existed && !file.is_symlink() {
            return files::remove_unchanged(file, now);
        }
        files::write_edited(file, now, &self.before)
    }

    /// Whether nobody but `adopt` has changed a file that has the text `now`.
    pub fn is_untouched(&self, now: &str) -> bool {
        self.after == now || self.replaced.as_deref() == Some(now)
    }

    /// Whether adopting also put hookcell into the file.
    pub fn installs(&self) -> bool {
        let ours = |text| {
            let settings = serde_json::from_str(text::without_bom(text)).unwrap_or_default();
            let entries = Agent::Claude.profile().entries_in(&settings);
            entries.into_iter().filter(|entry| entry.is_ours).map(|entry| (entry.command, entry.sees_all))
        };
        ours(&self.before).ne(ours(&self.after))
    }
}

impl Ledger {
    pub fn read(folders: &Folders) -> Result<Self> {
        let path = Self::path(folders);
        let mut ledger = match files::read_text(&path)? {
            Some(text) => serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))?,
            None => Self::default(),
        };
        if let Some(old_home) = ledger.home.replace(folders.home.clone()).filter(|home| *home != folders.home) {
            ledger.snapshots = moved_along(ledger.snapshots, &old_home, &folders.home);
            ledger.changes = moved_along(ledger.changes, &old_home, &folders.home);
        }
        Ok(ledger)
    }

    /// The lock that a change needs. A dry run takes none.
    pub fn lock_for(effect: Effect, folders: &Folders) -> Result<Option<Lock>> {
        match effect {
            Effect::Real => Self::lock(folders).map(Some),
            Effect::DryRun => Ok(None),
        }
    }

    /// Held from reading the ledger to the last save.
    fn lock(folders: &Folders) -> Result<Lock> {
        Lock::acquire(&folders.adopted().join("lock"), Instant::now() + LOCK_WAIT)
            .context("another `hookcell adopt` is running")
    }

    pub fn save(&self, folders: &Folders) -> Result<()> {
        files::write_private(&Self::path(folders), &serde_json::to_vec_pretty(self)?)
    }

    /// Notes a file's text before and after a change.
    pub fn note_texts(&mut self, settings: &SettingsFile) {
        let SettingsFile { path, before, existed, .. } = settings;
        let (after, replaced) = (settings.text(), Some(before.clone()));
        let snapshot = match self.snapshots.shift_remove(path) {
            Some(earlier) if earlier.is_untouched(before) => Snapshot { after, replaced, ..earlier },
            _ if !self.changes.contains_key(path) => {
                Snapshot { before: before.clone(), existed: *existed, after, replaced }
            }
            // It has been edited since it was first adopted, so it cannot be given back byte for byte.
            _ => return,
        };
        self.snapshots.insert(path.clone(), snapshot);
    }

    /// Notes that the user wants hookcell in this file, so that undoing leaves it there.
    pub fn keep_installed(folders: &Folders, file: &Path) -> Result<()> {
        if !Self::read(folders)?.snapshots.get(file).is_some_and(Snapshot::installs) {
            return Ok(());
        }
        let _lock = Self::lock(folders)?;
        let mut ledger = Self::read(folders)?;
        ledger.snapshots.shift_remove(file);
        ledger.save(folders)
    }

    /// The links that settings files name as Claude Code's shell prefix.
    pub fn links(&self) -> impl Iterator<Item = &Path> {
        self.changes.values().filter_map(|changes| changes.prefix.as_ref()?.after.as_str()).map(Path::new)
    }

    fn path(folders: &Folders) -> PathBuf {
        folders.adopted().join("ledger.json")
    }
}

/// The files in a home folder have moved with it, as has the ledger.
fn moved_along<T>(by_file: IndexMap<PathBuf, T>, old_home: &Path, home: &Path) -> IndexMap<PathBuf, T> {
    let moved = |file: &Path| file.strip_prefix(old_home).map_or_else(|_| file.into(), |inside| home.join(inside));
    by_file.into_iter().map(|(file, value)| (moved(&file), value)).collect()
}

/// Whether no configured hook would be lost if the entries that call hookcell went.
pub fn is_install_unused(folders: &Folders) -> bool {
    ConfigFile::read(Layer::User, &folders.config()).is_ok_and(|file| file.content.hooks.is_empty())
        && !folders.managed().join(CONFIG_FILE).exists()
        && Approval::all(folders).next().is_none()
}
