//! Reads a plugin's manifest, and embeds it in what was built.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use wasm_encoder::{CustomSection, Section};

use crate::model::{Manifest, text};
use crate::plugin::section;
use crate::store::files;

pub const MANIFEST_FILE: &str = "plugin.toml";

/// A plugin folder's manifest, and its text.
pub fn read_manifest(folder: &Path) -> Result<(Manifest, String)> {
    let path = folder.join(MANIFEST_FILE);
    let written = files::read_text(&path)?.with_context(|| {
        format!("{} has no {MANIFEST_FILE}; `hookcell new NAME --lang LANGUAGE` starts a plugin", folder.display())
    })?;
    let written = text::without_bom(&written);
    let manifest = text::parse_toml(written).map_err(|error| anyhow!("{}, {error}", path.display()))?;
    Ok((manifest, written.into()))
}

pub fn with_manifest(mut wasm: Vec<u8>, manifest: &str) -> Result<Vec<u8>> {
    CustomSection { name: section::NAME.into(), data: manifest.as_bytes().into() }.append_to(&mut wasm);
    section::manifest(&wasm).context("the built plugin cannot be used")?;
    Ok(wasm)
}
