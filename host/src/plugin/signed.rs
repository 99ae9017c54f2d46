//! Checks the signatures of a plugin that is on this machine.

use anyhow::Result;

use super::signature::{Evidence, PublicKey};
use super::{Plugins, shelf};
use crate::model::{Digest, Source};
use crate::store::Folders;

impl Plugins<'_> {
    /// Fails unless one of `keys` signed the plugin, or there are none. It works offline, and once it has passed it
    /// costs one look at the cache for each key.
    pub fn ensure_signed(&self, source: &Source, digest: &Digest, keys: &[PublicKey]) -> Result<()> {
        let entry = |key: &PublicKey| format!("{digest}-{}.signed", key.fingerprint());
        if keys.is_empty() || self.cache.is_some_and(|cache| keys.iter().any(|key| cache.get(&entry(key)).is_some())) {
            return Ok(());
        }
        let key = evidence(self.folders, source, digest).signer(keys, &self.bytes(source, digest)?, digest)?;
        if let Some(cache) = self.cache {
            // Without the record, the next call only verifies again.
            let _ = cache.put(&entry(key), b"");
        }
        Ok(())
    }
}

/// What this machine has: all that is kept with the pinned bytes, and the signatures beside a file.
pub fn evidence(folders: &Folders, source: &Source, digest: &Digest) -> Evidence {
    let mut evidence = if let Source::File(path) = source { Evidence::beside(path) } else { Evidence::default() };
    evidence.signatures.extend(shelf::signatures(folders, digest));
    evidence.manifests.extend(shelf::manifests(folders, digest));
    evidence
}
