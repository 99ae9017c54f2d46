//! Approved bytes, kept by their digest: for this user, or staged by root for every user.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Candidate, Plugins, Shelf, shelf, signed};
use crate::model::{Digest, Source};
use crate::store::Lock;

/// Another command may hold the shelf for as long as its plugins take to compile.
const LOCK_WAIT: Duration = Duration::from_secs(900);

impl Plugins<'_> {
    /// Keeps plugins and their signatures, so that a hook with such a `sha256` runs whatever becomes of its source. That
    /// is taken back if `then` fails. No other command removes a copy before `then` has recorded what needs it.
    pub fn keep<T>(&self, candidates: &[Candidate], shelf: Shelf, then: impl FnOnce() -> Result<T>) -> Result<T> {
        let pinned: Vec<_> = candidates.iter().filter_map(|candidate| Some((candidate.pin()?, candidate))).collect();
        let _lock = if shelf == Shelf::Own && !pinned.is_empty() { Some(self.lock_shelf(LOCK_WAIT)?) } else { None };
        let new: Vec<_> =
            pinned.iter().filter(|(digest, _)| !shelf.plugin_path(self.folders, digest).exists()).collect();
        let put = pinned.iter().try_for_each(|(digest, it)| shelf.put(self.folders, digest, &it.bytes, &it.evidence));
        put.and_then(|()| then()).inspect_err(|_| new.iter().for_each(|(digest, _)| shelf.remove(self.folders, digest)))
    }

    /// Removes those of this user's copies that `unneeded` picks from them all. It fails at once while another command
    /// is keeping one.
    pub fn discard(&self, unneeded: impl FnOnce(Vec<Digest>) -> Result<Vec<Digest>>) -> Result<()> {
        let copies = Vec::from_iter(Shelf::list_own(self.folders));
        if copies.is_empty() {
            return Ok(());
        }
        let _lock = self.lock_shelf(Duration::ZERO)?;
        unneeded(copies)?.iter().for_each(|digest| Shelf::Own.remove(self.folders, digest));
        Ok(())
    }

    /// A pinned plugin as it is on this machine, with its signatures.
    pub fn kept(&self, source: &Source, digest: &Digest) -> Result<Candidate> {
        let evidence = signed::evidence(self.folders, source, digest);
        Ok(Candidate { evidence, ..Candidate::new(source, self.bytes(source, digest)?)? })
    }

    /// Whether keeping `candidate` would add nothing.
    pub fn has(&self, candidate: &Candidate) -> bool {
        let digest = &candidate.plugin.digest;
        let kept = shelf::signatures(self.folders, digest);
        let manifests = shelf::manifests(self.folders, digest);
        shelf::find(self.folders, digest).is_some_and(|path| shelf::holds(&path, &candidate.bytes))
            && candidate.evidence.signatures.iter().all(|signature| kept.contains(signature))
            && candidate.evidence.manifests.iter().all(|manifest| manifests.contains(manifest))
    }

    fn lock_shelf(&self, wait: Duration) -> Result<Lock> {
        let path = self.folders.data().join("locks/plugins");
        Lock::acquire(&path, Instant::now() + wait).with_context(|| format!("cannot take the lock {}", path.display()))
    }
}
