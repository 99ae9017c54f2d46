//! The folders in which approved plugins and their signatures lie, named by their digest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::MAX_PLUGIN_BYTES;
use super::signature::Signature;
use crate::model::{Digest, Layer};
use crate::store::{Folders, files, permissions};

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
        self.folder(folders).join(format!("{digest}.wasm"))
    }

    /// Keeps a plugin, and adds to the signatures beside it, so that a signer can be required later and offline.
    pub(super) fn put(self, folders: &Folders, digest: &Digest, wasm: &[u8], signed: &[Signature]) -> Result<()> {
        let all: IndexSet<_> = signatures(folders, digest).into_iter().chain(signed.iter().cloned()).collect();
        if !all.is_empty() {
            self.write(folders, &self.signatures_path(folders, digest), &serde_json::to_vec(&all)?)?;
        }
        self.write(folders, &self.plugin_path(folders, digest), wasm)
    }

    pub(super) fn remove(self, folders: &Folders, digest: &Digest) {
        let _ = fs::remove_file(self.plugin_path(folders, digest));
        let _ = fs::remove_file(self.signatures_path(folders, digest));
    }

    fn signatures_path(self, folders: &Folders, digest: &Digest) -> PathBuf {
        self.folder(folders).join(format!("{digest}.signatures.json"))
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

/// The signatures that are kept with a plugin. A file that cannot be read has none, and fetching again replaces it.
pub fn signatures(folders: &Folders, digest: &Digest) -> Vec<Signature> {
    let on = |shelf: Shelf| -> Option<Vec<Signature>> {
        serde_json::from_slice(&files::read(&shelf.signatures_path(folders, digest), MAX_PLUGIN_BYTES).ok()?).ok()
    };
    Shelf::ALL.into_iter().filter_map(on).flatten().collect()
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    files::read(path, MAX_PLUGIN_BYTES).is_ok_and(|kept| kept == bytes)
}
