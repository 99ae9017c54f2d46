//! Approved bytes, kept by their digest: for this user, or staged by root for every user.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{MAX_PLUGIN_BYTES, Plugins};
use crate::hook::{Digest, Layer};
use crate::store::files;

/// Where a pinned plugin is kept. Its digest is checked on use, so neither place needs to be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// In this user's data folder.
    Own,
    /// Beside the managed config, where every user can read it.
    Staged,
}

impl Shelf {
    pub(super) const ALL: [Self; 2] = [Self::Own, Self::Staged];

    /// Where all who are bound by `layer` find its plugins.
    pub fn of(layer: Layer) -> Self {
        if layer == Layer::Managed { Self::Staged } else { Self::Own }
    }
}

impl Plugins<'_> {
    /// Keeps `bytes`, so that a hook with the returned `sha256` runs them whatever becomes of their source.
    pub fn pin(&self, bytes: &[u8], shelf: Shelf) -> Result<Digest> {
        let digest = Digest::of(bytes);
        self.shelve(shelf, &wasm_name(&digest), bytes)?;
        Ok(digest)
    }

    /// Where approved bytes are, if they are on this machine.
    pub fn pinned_path(&self, digest: &Digest) -> Option<PathBuf> {
        Shelf::ALL.into_iter().map(|shelf| self.path_on(shelf, digest)).find(|path| path.exists())
    }

    pub(super) fn path_on(&self, shelf: Shelf, digest: &Digest) -> PathBuf {
        self.folder(shelf).join(wasm_name(digest))
    }

    pub(super) fn folder(&self, shelf: Shelf) -> PathBuf {
        match shelf {
            Shelf::Own => self.folders.data().join("plugins"),
            Shelf::Staged => self.folders.managed().join("plugins"),
        }
    }

    pub(super) fn shelve(&self, shelf: Shelf, name: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.folder(shelf);
        let path = folder.join(name);
        if files::read(&path, MAX_PLUGIN_BYTES).is_ok_and(|kept| kept == bytes) {
            return Ok(());
        }
        if shelf == Shelf::Own {
            return files::write_private(&path, bytes);
        }
        self.make_staging_folder()?;
        files::write_users(&path, bytes)
    }

    /// Root's umask must not hide the managed config or its plugins from the users.
    pub fn make_staging_folder(&self) -> Result<()> {
        for folder in [self.folders.managed(), &self.folder(Shelf::Staged)].into_iter().filter(|it| !it.exists()) {
            let made = fs::create_dir(folder).and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o755)));
            made.with_context(|| format!("cannot make {}, which takes root", folder.display()))?;
        }
        Ok(())
    }
}

fn wasm_name(digest: &Digest) -> String {
    format!("{digest}.wasm")
}
