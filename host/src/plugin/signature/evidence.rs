use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;

use super::cosign::Proof;
use super::{FILE_ENDINGS, MAX_BYTES, PublicKey, Signature};
use crate::model::Digest;
use crate::store::files;

/// The signatures that came with a plugin, and why any could not be read. That matters only if none is valid.
#[derive(Default)]
pub struct Evidence {
    pub signatures: Vec<Signature>,
    /// The digests of the manifests under which a registry has the plugin.
    pub manifests: IndexSet<Digest>,
    trouble: Option<anyhow::Error>,
}

/// A hook's own signers and the policy's. One of each must have signed, unless there is none.
pub struct RequiredKeys {
    pub own: Vec<PublicKey>,
    pub policy: Vec<PublicKey>,
}

impl RequiredKeys {
    /// `digest` is that of `wasm`.
    pub fn are_met(&self, evidence: &Evidence, wasm: &[u8], digest: &Digest) -> bool {
        [&self.own, &self.policy].iter().all(|keys| keys.is_empty() || evidence.signer(keys, wasm, digest).is_ok())
    }
}

impl Evidence {
    /// What `cosign sign-blob` left beside a file.
    pub fn beside(plugin: &Path) -> Self {
        let mut evidence = Self::default();
        for ending in FILE_ENDINGS {
            let path = plugin.with_added_extension(&ending[1..]);
            if !path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
                evidence.add(read(&path));
            }
        }
        evidence
    }

    pub fn add(&mut self, found: Result<Signature>) {
        match found {
            Ok(signature) => self.signatures.push(signature),
            Err(error) => self.trouble = Some(error),
        }
    }

    /// The one of `keys` that signed `wasm`, whose digest is `digest`.
    pub fn signer<'k>(&self, keys: &'k [PublicKey], wasm: &[u8], digest: &Digest) -> Result<&'k PublicKey> {
        let mut best = Proof::Nothing;
        for (key, signature) in keys.iter().flat_map(|key| self.signatures.iter().map(move |it| (key, it))) {
            best = best.max(signature.examine(key, wasm, digest));
            if best == Proof::Valid {
                return Ok(key);
            }
        }
        let fingerprints: Vec<_> = keys.iter().map(|key| key.fingerprint().short().to_string()).collect();
        let required = format!("a signature by the key {} is required", fingerprints.join(" or "));
        match &self.trouble {
            _ if best == Proof::OtherBytes => bail!("its signature is for other bytes; {required}"),
            Some(trouble) => bail!("{required}, but {trouble:#}"),
            None if self.signatures.is_empty() => bail!("it is not signed; {required}"),
            None => bail!("its signature was made with another key or for other bytes; {required}"),
        }
    }
}

pub fn read(path: &Path) -> Result<Signature> {
    let signature = files::read(path, MAX_BYTES).map_err(Into::into).and_then(|file| Signature::parse(&file, None));
    signature.with_context(|| format!("the signature {} cannot be read", path.display()))
}
