//! What is known of a plugin without running it: its digest and its manifest.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::section;
use crate::model::{Digest, Plugin, text};
use crate::store::{Cache, Stamp, files};

/// A larger plugin is refused. Python's whole runtime takes a sixth of this.
pub const MAX_PLUGIN_BYTES: u64 = 128 << 20;

/// `manifest` is empty if the plugin has none.
pub fn describe(digest: Digest, manifest: &str) -> Result<Plugin> {
    if manifest.is_empty() {
        return Ok(Plugin { digest, manifest: None });
    }
    let manifest = text::parse_toml(manifest).map_err(|error| anyhow!("its manifest is wrong at {error}"))?;
    Ok(Plugin { digest, manifest: Some(manifest) })
}

/// The plugin in a file, which is read once for each change to it.
pub fn of_file(path: &Path, cache: Option<&Cache>) -> Result<Plugin> {
    let metadata = fs::metadata(path)?;
    let (device, inode) = files::identity(&metadata);
    let facts = Stamp::of([Some(&metadata)]).cached_text(cache, &format!("{device}-{inode}.facts"), || {
        let bytes = files::read(path, MAX_PLUGIN_BYTES)?;
        anyhow::Ok(format!("{}\n{}", Digest::of(&bytes), section::manifest(&bytes)?.unwrap_or_default()))
    })?;
    let (digest, manifest) = facts.split_once('\n').context("its record in the cache is damaged")?;
    describe(Digest::try_from(digest.to_string()).map_err(|error| anyhow!(error))?, manifest)
}
