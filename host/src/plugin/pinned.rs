//! Approved bytes, kept by their digest: for this user, or staged by root for every user.

use anyhow::Result;

use super::{Candidate, Plugins, Shelf, shelf, signed};
use crate::model::{Digest, Source};

impl Plugins<'_> {
    /// Keeps a plugin and its signatures, so that a hook with its `sha256` runs whatever becomes of its source. That is
    /// taken back if `then` fails.
    pub fn keep<T>(&self, candidate: &Candidate, shelf: Shelf, then: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(digest) = candidate.pin() else { return then() };
        let is_new = !shelf.plugin_path(self.folders, digest).exists();
        let outcome =
            shelf.put(self.folders, digest, &candidate.bytes, &candidate.evidence.signatures).and_then(|()| then());
        if is_new && outcome.is_err() {
            shelf.remove(self.folders, digest);
        }
        outcome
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
        shelf::find(self.folders, digest).is_some_and(|path| shelf::holds(&path, &candidate.bytes))
            && candidate.evidence.signatures.iter().all(|signature| kept.contains(signature))
    }
}
