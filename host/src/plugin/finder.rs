use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{MAX_PLUGIN_BYTES, bundled, describe, facts, shelf};
use crate::model::{Digest, Plugin, Source};
use crate::store::{Cache, Folders, Installation, files};

/// Finds plugins. A warm call learns a plugin's digest and manifest from the cache, without reading its bytes.
pub struct Plugins<'a> {
    pub folders: &'a Folders,
    pub cache: Option<&'a Cache>,
}

impl Installation {
    pub fn plugins(&self) -> Plugins<'_> {
        Plugins { folders: &self.folders, cache: self.cache.as_ref().ok() }
    }
}

impl Plugins<'_> {
    /// The plugin at `source`, which must have the digest `pin` if there is one.
    pub fn find(&self, source: &Source, pin: Option<&Digest>) -> Result<Plugin> {
        match source {
            Source::Builtin(name) => return bundled::named(name).and_then(|it| describe(it.digest(), it.manifest)),
            Source::Command(line) => return describe(Digest::of(line.as_bytes()), ""),
            Source::File(_) | Source::Remote(_) => {}
        }
        self.read_from(source, pin, |path| {
            let plugin = facts::of_file(path, self.cache)
                .with_context(|| format!("cannot use the plugin {}", path.display()))?;
            if let Some(pin) = pin {
                let digest = &plugin.digest;
                ensure!(digest == pin, "{} was altered: its sha256 is {digest}, not {pin}", path.display());
            }
            Ok(plugin)
        })
    }

    /// The very bytes that have `digest`.
    pub fn bytes(&self, source: &Source, digest: &Digest) -> Result<Cow<'static, [u8]>> {
        if let Source::Builtin(name) = source {
            return Ok(bundled::named(name)?.wasm.into());
        }
        self.read_from(source, Some(digest), |path| {
            let bytes =
                files::read(path, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(Digest::of(&bytes) == *digest, "{} was altered: its sha256 is no longer {digest}", path.display());
            Ok(bytes.into())
        })
    }

    /// Reads the pinned copy, or if that is missing or damaged the plugin's own file. `read` checks the digest.
    fn read_from<T>(&self, source: &Source, pin: Option<&Digest>, read: impl Fn(&Path) -> Result<T>) -> Result<T> {
        let Some(copy) = pin.and_then(|pin| shelf::find(self.folders, pin)) else {
            return match source {
                Source::File(path) => read(path),
                _ if pin.is_some() => bail!("{source} is not on this machine; run `hookcell install`"),
                _ => bail!("{source} is not pinned; run `hookcell update`"),
            };
        };
        read(&copy).or_else(|error| {
            let Source::File(path) = source else { bail!("{error:#}. To fetch it again, run `hookcell install`") };
            let way_out = "put the approved file back, or approve the new one with `hookcell update` or `trust`";
            read(path).map_err(|_| anyhow!("{error:#}. {} cannot stand in for it: {way_out}", path.display()))
        })
    }
}
