//! A plugin that is in hand, but not yet approved or kept.

use std::borrow::Cow;
use std::fs;

use anyhow::{Context, Result, bail};

use super::{MAX_PLUGIN_BYTES, Plugins, Shelf, bundled, describe, section};
use crate::hook::{Digest, Plugin, Source};
use crate::store::files;

pub struct Candidate {
    pub source: Source,
    pub plugin: Plugin,
    pub bytes: Cow<'static, [u8]>,
}

impl Candidate {
    /// What `source` holds now.
    pub fn obtain(source: &Source) -> Result<Self> {
        let bytes = match source {
            Source::Builtin(name) => bundled::named(name)?.wasm.into(),
            Source::File(path) => {
                files::read(path, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {source}"))?.into()
            }
            Source::Remote(address) => bail!("{address} is not a file or builtin:NAME"),
        };
        Self::new(source, bytes)
    }

    pub fn new(source: &Source, bytes: Cow<'static, [u8]>) -> Result<Self> {
        let plugin = section::manifest(&bytes).and_then(|it| describe(Digest::of(&bytes), it.unwrap_or_default()));
        Ok(Self { plugin: plugin.with_context(|| format!("cannot use {source}"))?, source: source.clone(), bytes })
    }

    /// The `sha256` for its config. A builtin has none, as it follows the binary.
    pub fn pin(&self) -> Option<&Digest> {
        (!matches!(self.source, Source::Builtin(_))).then_some(&self.plugin.digest)
    }

    /// Pins it, and takes that back if `then` fails.
    pub fn keep<T>(&self, plugins: &Plugins, shelf: Shelf, then: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(path) = self.pin().map(|digest| plugins.path_on(shelf, digest)) else { return then() };
        let is_new = !path.exists();
        plugins.pin(&self.bytes, shelf)?;
        then().inspect_err(|_| _ = is_new.then(|| fs::remove_file(&path)))
    }
}
