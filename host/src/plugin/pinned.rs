//! Approved bytes, kept by their digest: for this user, or staged by root for every user.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::signature::Signature;
use super::{Candidate, MAX_PLUGIN_BYTES, Plugins};
use crate::model::{Digest, Layer, Source};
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
    const ALL: [Self; 2] = [Self::Own, Self::Staged];

    /// Where all who are bound by `layer` find its plugins.
    pub fn of(layer: Layer) -> Self {
        if layer == Layer::Managed { Self::Staged } else { Self::Own }
    }
}

impl Plugins<'_> {
    /// Keeps a plugin and its signatures, so that a hook with its `sha256` runs whatever becomes of its source.
    pub(super) fn pin(&self, candidate: &Candidate, shelf: Shelf) -> Result<()> {
        let digest = &candidate.plugin.digest;
        self.keep_signatures(digest, &candidate.evidence.signatures, shelf)?;
        self.shelve(shelf, &wasm_name(digest), &candidate.bytes)
    }

    /// A pinned plugin as it is on this machine, with its signatures.
    pub fn kept(&self, source: &Source, digest: &Digest) -> Result<Candidate> {
        Ok(Candidate {
            evidence: self.evidence(source, digest),
            ..Candidate::new(source, self.bytes(source, digest)?)?
        })
    }

    /// Whether keeping `candidate` would add nothing.
    pub fn has(&self, candidate: &Candidate) -> bool {
        let (digest, signatures) = (&candidate.plugin.digest, &candidate.evidence.signatures);
        let kept = self.kept_signatures(digest);
        self.pinned_path(digest).is_some_and(|path| holds(&path, &candidate.bytes))
            && signatures.iter().all(|signature| kept.contains(signature))
    }

    /// Where approved bytes are, if they are on this machine.
    pub(super) fn pinned_path(&self, digest: &Digest) -> Option<PathBuf> {
        Shelf::ALL.into_iter().map(|shelf| self.path_on(shelf, digest)).find(|path| path.exists())
    }

    /// Adds to the signatures that lie beside a plugin, so that a signer can be required later and offline.
    fn keep_signatures(&self, digest: &Digest, new: &[Signature], shelf: Shelf) -> Result<()> {
        let all: IndexSet<_> = self.kept_signatures(digest).into_iter().chain(new.iter().cloned()).collect();
        if all.is_empty() { Ok(()) } else { self.shelve(shelf, &signatures_name(digest), &serde_json::to_vec(&all)?) }
    }

    /// A file that cannot be read shows nothing, and fetching again replaces it.
    pub(super) fn kept_signatures(&self, digest: &Digest) -> Vec<Signature> {
        let read = |shelf| files::read(&self.folder(shelf).join(signatures_name(digest)), MAX_PLUGIN_BYTES).ok();
        let lists = Shelf::ALL.into_iter().filter_map(|shelf| serde_json::from_slice::<Vec<_>>(&read(shelf)?).ok());
        lists.flatten().collect()
    }

    pub(super) fn unpin(&self, digest: &Digest, shelf: Shelf) {
        for name in [wasm_name(digest), signatures_name(digest)] {
            let _ = fs::remove_file(self.folder(shelf).join(name));
        }
    }

    pub(super) fn path_on(&self, shelf: Shelf, digest: &Digest) -> PathBuf {
        self.folder(shelf).join(wasm_name(digest))
    }

    fn folder(&self, shelf: Shelf) -> PathBuf {
        match shelf {
            Shelf::Own => self.folders.data().join("plugins"),
            Shelf::Staged => self.folders.managed().join("plugins"),
        }
    }

    fn shelve(&self, shelf: Shelf, name: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.folder(shelf);
        let path = folder.join(name);
        if holds(&path, bytes) {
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

fn holds(path: &Path, bytes: &[u8]) -> bool {
    files::read(path, MAX_PLUGIN_BYTES).is_ok_and(|kept| kept == bytes)
}

fn signatures_name(digest: &Digest) -> String {
    format!("{digest}.signatures.json")
}

fn wasm_name(digest: &Digest) -> String {
    format!("{digest}.wasm")
}
