//! The folders in which approved plugins lie, named by their digest, with their signatures and manifests beside them.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::MAX_PLUGIN_BYTES;
use super::signature::{Evidence, Signature};
use crate::model::{Digest, Layer};
use crate::store::{Folders, files, permissions};

const PLUGIN: &str = "wasm";
const SIGNATURES: &str = "signatures.json";
/// The digests of a plugin's manifests in registries.
const MANIFESTS: &str = "manifests.json";
const ENDINGS: [&str; 3] = [PLUGIN, SIGNATURES, MANIFESTS];

/// Where a pinned plugin is kept. Its digest is checked on use, so neither place needs to be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// In this user's data folder.
    Own,
    /// Beside the managed config, where every user can read it.
    Staged,
}

impl Shelf {
    const ALL: [Self; 2] = [Self::Own, Self::Staged];

    /// Where all who are bound by `layer` find its plugins.
    pub fn of(layer: Layer) -> Self {
        if layer == Layer::Managed { Self::Staged } else { Self::Own }
    }

    /// Makes the managed folder and the shelf in it. Root's umask must not hide either from the users.
    pub fn make_staging_folders(folders: &Folders) -> Result<()> {
        for folder in [folders.managed(), &Self::Staged.folder(folders)].into_iter().filter(|it| !it.exists()) {
            permissions::make_public_folder(folder)
                .with_context(|| format!("cannot make {}, which takes root", folder.display()))?;
        }
        Ok(())
    }

    pub(super) fn plugin_path(self, folders: &Folders, digest: &Digest) -> PathBuf {
        self.path(folders, digest, PLUGIN)
    }

    /// Keeps a plugin, and adds to the evidence beside it, so that a signer can be required or a manifest revoked
    /// later and offline.
    pub(super) fn put(self, folders: &Folders, digest: &Digest, wasm: &[u8], evidence: &Evidence) -> Result<()> {
        self.add_to_list(folders, digest, SIGNATURES, evidence.signatures.iter().cloned())?;
        self.add_manifests(folders, digest, &evidence.manifests)?;
        self.write(folders, &self.plugin_path(folders, digest), wasm)
    }

    pub(super) fn add_manifests(self, folders: &Folders, digest: &Digest, more: &IndexSet<Digest>) -> Result<()> {
        self.add_to_list(folders, digest, MANIFESTS, more.iter().cloned())
    }

    pub(super) fn remove(self, folders: &Folders, digest: &Digest) {
        for ending in ENDINGS {
            let _ = fs::remove_file(self.path(folders, digest, ending));
        }
    }

    /// The plugins of which this user's shelf has any file. One that is a link may be others' too, and lists none.
    pub fn list_own(folders: &Folders) -> IndexSet<Digest> {
        let folder = Self::Own.folder(folders);
        if folder.is_symlink() || files::real_path(&folder) == files::real_path(&Self::Staged.folder(folders)) {
            return IndexSet::new();
        }
        let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| name.to_str()?.split_once('.')?.0.to_string().try_into().ok()).collect()
    }

    fn add_to_list<T>(
        self,
        folders: &Folders,
        digest: &Digest,
        ending: &str,
        more: impl Iterator<Item = T>,
    ) -> Result<()>
    where
        T: Serialize + DeserializeOwned + Eq + Hash,
    {
        let all: IndexSet<T> = read_lists(folders, digest, ending).into_iter().chain(more).collect();
        if all.is_empty() {
            return Ok(());
        }
        self.write(folders, &self.path(folders, digest, ending), &serde_json::to_vec(&all)?)
    }

    fn path(self, folders: &Folders, digest: &Digest, ending: &str) -> PathBuf {
        self.folder(folders).join(format!("{digest}.{ending}"))
    }

    fn folder(self, folders: &Folders) -> PathBuf {
        match self {
            Self::Own => folders.data().join("plugins"),
            Self::Staged => folders.managed().join("plugins"),
        }
    }

    fn write(self, folders: &Folders, path: &Path, bytes: &[u8]) -> Result<()> {
        if holds(path, bytes) {
            return Ok(());
        }
        match self {
            Self::Own => files::write_private(path, bytes),
            Self::Staged => {
                Self::make_staging_folders(folders)?;
                files::write_users(path, bytes)
            }
        }
    }
}

/// Where approved bytes are, if they are on this machine.
pub fn find(folders: &Folders, digest: &Digest) -> Option<PathBuf> {
    Shelf::ALL.into_iter().map(|shelf| shelf.plugin_path(folders, digest)).find(|path| path.exists())
}

pub fn signatures(folders: &Folders, digest: &Digest) -> Vec<Signature> {
    read_lists(folders, digest, SIGNATURES)
}

pub fn manifests(folders: &Folders, digest: &Digest) -> Vec<Digest> {
    read_lists(folders, digest, MANIFESTS)
}

/// Every file that may hold the signatures or manifests of a plugin.
pub fn evidence_paths(folders: &Folders, digest: &Digest) -> Vec<PathBuf> {
    let on = |shelf: Shelf| [SIGNATURES, MANIFESTS].map(|ending| shelf.path(folders, digest, ending));
    Shelf::ALL.into_iter().flat_map(on).collect()
}

/// What both shelves list beside a plugin. A file that cannot be read lists nothing, and fetching again replaces it.
fn read_lists<T: DeserializeOwned>(folders: &Folders, digest: &Digest, ending: &str) -> Vec<T> {
    let on = |shelf: Shelf| -> Option<Vec<T>> {
        serde_json::from_slice(&files::read(&shelf.path(folders, digest, ending), MAX_PLUGIN_BYTES).ok()?).ok()
    };
    Shelf::ALL.into_iter().filter_map(on).flatten().collect()
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    files::read(path, MAX_PLUGIN_BYTES).is_ok_and(|kept| kept == bytes)
}
