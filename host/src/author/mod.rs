//! From source to plugin: a module for each language drives that language's own toolchain.

mod c;
pub mod cases;
mod go;
mod javascript;
mod python;
mod rust;
mod script;
pub mod template;
pub mod toolchain;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use wasm_encoder::{CustomSection, Section};

pub use script::{CompiledScript, build_script};
pub use toolchain::Toolchain;

use crate::hook::{Manifest, text};
use crate::plugin::section;
use crate::store::files;

pub const MANIFEST_FILE: &str = "plugin.toml";
const WIT: &str = include_str!("../../wit/plugin.wit");

/// Builds the plugin in a folder, and returns its WebAssembly.
type Builder = fn(&Path, &Toolchain) -> Result<Vec<u8>>;

/// The file that shows a folder's language. The first that is there counts.
const LANGUAGES: &[(&str, Builder)] = &[
    ("Cargo.toml", rust::build),
    (python::PLUGIN_FILE, python::build),
    ("go.mod", go::build),
    ("main.c", c::build),
    ("package.json", javascript::build),
];

/// Builds a plugin folder, and embeds its manifest.
pub fn build_folder(folder: &Path, toolchain: &Toolchain) -> Result<Vec<u8>> {
    let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let (_, manifest) = read_manifest(&folder)?;
    let Some((_, build)) = LANGUAGES.iter().find(|(sign, _)| folder.join(sign).exists()) else {
        let signs: Vec<_> = LANGUAGES.iter().map(|(sign, _)| *sign).collect();
        bail!("cannot tell the language of {}: it has none of {}", folder.display(), signs.join(", "));
    };
    with_manifest(build(&folder, toolchain)?, &manifest)
}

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

fn with_manifest(mut wasm: Vec<u8>, manifest: &str) -> Result<Vec<u8>> {
    CustomSection { name: section::NAME.into(), data: manifest.as_bytes().into() }.append_to(&mut wasm);
    section::manifest(&wasm).context("the built plugin cannot be used")?;
    Ok(wasm)
}
