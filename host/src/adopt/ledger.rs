//! What was adopted, so that it can be put back.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::NativeHook;
use crate::agent::Agent;
use crate::hook::{Digest, Name, text};
use crate::store::{Folders, Lock, files};

/// The other holder may be waiting for a person, so waiting long is no use.
const LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub records: Vec<Record>,
    /// By settings file.
    pub snapshots: IndexMap<PathBuf, Snapshot>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub name: Name,
    pub settings: PathBuf,
    /// `None` for one of the user's own hooks.
    pub project: Option<PathBuf>,
    pub native: NativeHook,
}

/// A settings file before and after adopting. While it is still as it was left, it can be given back byte for byte.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub before: String,
    pub after: String,
}

impl Record {
    /// Where the plugin that was built from its script is.
    pub fn plugin_path(&self, folders: &Folders) -> PathBuf {
        let of_project = |root: &PathBuf| Digest::of(root.as_os_str().as_encoded_bytes()).short().to_string();
        let folder = self.project.as_ref().map_or("user".into(), of_project);
        folders.adopted().join(folder).join(format!("{}.wasm", self.name))
    }

    /// Whether its entry is in its settings file.
    pub fn is_native(&self) -> Result<bool> {
        Ok(NativeHook::all_in(&self.settings)?.contains(&self.native))
    }
}

impl Snapshot {
    /// Whether adopting also put hookcell into the file.
    pub fn installs(&self) -> bool {
        let ours = |text| {
            let entries = Agent::Claude.registered(&serde_json::from_str(text::without_bom(text)).unwrap_or_default());
            entries.into_iter().filter(|entry| entry.is_ours).map(|entry| (entry.command, entry.sees_all))
        };
        ours(&self.before).ne(ours(&self.after))
    }
}

impl Ledger {
    pub fn read(folders: &Folders) -> Result<Self> {
        let path = Self::path(folders);
        let ledger = files::read_text(&path)?.map(|text| serde_json::from_str(&text)).transpose();
        Ok(ledger.with_context(|| format!("{} is damaged", path.display()))?.unwrap_or_default())
    }

    /// Held from reading the ledger to the last save.
    pub fn lock(folders: &Folders) -> Result<Lock> {
        Lock::acquire(&folders.adopted().join("lock"), Instant::now() + LOCK_WAIT)
            .context("another `hookcell adopt` is running")
    }

    pub fn save(&self, folders: &Folders) -> Result<()> {
        files::write_private(&Self::path(folders), &serde_json::to_vec_pretty(self)?)
    }

    fn path(folders: &Folders) -> PathBuf {
        folders.adopted().join("ledger.json")
    }
}
