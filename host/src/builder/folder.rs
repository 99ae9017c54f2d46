//! A plugin's folder, built in whichever language it has.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::manifest::{read_manifest, with_manifest};
use super::toolchain::Toolchain;
use super::{c, go, javascript, python, rust};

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
    let Some((_, build)) = LANGUAGES.iter().find(|(file, _)| folder.join(file).exists()) else {
        let files: Vec<_> = LANGUAGES.iter().map(|(file, _)| *file).collect();
        bail!("cannot tell the language of {}: it has none of {}", folder.display(), files.join(", "));
    };
    with_manifest(build(&folder, toolchain)?, &manifest)
}
