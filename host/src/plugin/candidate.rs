//! A plugin that is in hand, but not yet approved or kept.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::artifact::Artifact;
use super::remote::{self, Revision};
use super::signature::{Evidence, PublicKey};
use super::{MAX_PLUGIN_BYTES, bundled, describe, section};
use crate::model::{Digest, Name, Plugin, Source};
use crate::store::files;

pub struct Candidate {
    pub source: Source,
    pub plugin: Plugin,
    pub bytes: Cow<'static, [u8]>,
    pub evidence: Evidence,
}

impl Candidate {
    /// What `source` holds now.
    pub fn obtain(source: &Source) -> Result<Self> {
        Self::fetch(source, Revision::Current)
    }

    /// Reads or downloads a plugin. Nothing parses it before its digest is checked.
    pub fn fetch(source: &Source, revision: Revision) -> Result<Self> {
        let (bytes, evidence): (Cow<[u8]>, _) = match source {
            Source::Builtin(name) => (bundled::named(name)?.wasm.into(), Evidence::default()),
            Source::File(path) => {
                let bytes = files::read(path, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {source}"))?;
                (bytes.into(), Evidence::beside(path))
            }
            Source::Remote(address) => remote::pull(address, revision).map(|(bytes, it)| (bytes.into(), it))?,
            Source::Command(line) => {
                let plugin = describe(Digest::of(line.as_bytes()), "")?;
                return Ok(Self {
                    source: source.clone(),
                    plugin,
                    bytes: Cow::default(),
                    evidence: Evidence::default(),
                });
            }
        };
        if let Some(pin) = revision.pin() {
            let digest = Digest::of(&bytes);
            ensure!(digest == *pin, "{source} was altered: its sha256 is {digest}, not {pin}");
        }
        Ok(Self { evidence, ..Self::new(source, bytes)? })
    }

    pub fn new(source: &Source, bytes: Cow<'static, [u8]>) -> Result<Self> {
        let plugin = section::manifest(&bytes).and_then(|it| describe(Digest::of(&bytes), it.unwrap_or_default()));
        let plugin = plugin.with_context(|| format!("cannot use {source}"))?;
        Ok(Self { plugin, source: source.clone(), bytes, evidence: Evidence::default() })
    }

    pub fn name(&self) -> Name {
        name_of(&self.source, &self.plugin)
    }

    /// The `sha256` for its config. A builtin has none, as it follows the binary.
    pub fn pin(&self) -> Option<&Digest> {
        self.source.can_be_pinned().then_some(&self.plugin.digest)
    }

    /// The one of `keys` that signed it, which is required if there are any.
    pub fn signer<'k>(&self, keys: &'k [PublicKey]) -> Result<Option<&'k PublicKey>> {
        if keys.is_empty() {
            return Ok(None);
        }
        self.evidence.signer(keys, &self.bytes, &self.plugin.digest).map(Some)
    }

    /// Publishes it to a registry. Returns the reference by digest, which is what `cosign sign` takes.
    pub fn push(&self, address: &str) -> Result<String> {
        remote::push(address, || Artifact::of(&self.name(), &self.plugin, &self.bytes))
    }
}

/// The manifest's name, else the last name in the source.
pub fn name_of(source: &Source, plugin: &Plugin) -> Name {
    if let Some(manifest) = &plugin.manifest {
        return manifest.name.clone();
    }
    let source = source.to_string();
    let last = source.split('?').next().and_then(|path| path.rsplit('/').next()?.split([':', '@']).next());
    let stem = Path::new(last.unwrap_or_default()).file_stem().unwrap_or_default().to_string_lossy();
    Name::from_lossy(&stem)
}
