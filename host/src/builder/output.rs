//! Builds a folder or a script into a plugin's file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::folder::build_folder;
use super::script::build_script;
use super::{Toolchain, read_manifest};
use crate::model::Size;
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::store::{Folders, files};

pub fn default_output(path: &Path) -> Result<PathBuf> {
    if path.is_dir() {
        let (manifest, _) = read_manifest(path)?;
        return Ok(path.join(format!("{}.wasm", manifest.name)));
    }
    Ok(path.with_extension("wasm"))
}

/// Builds a folder or a script. A build that fails leaves `output` as it was.
pub fn build(path: &Path, output: &Path, folders: &Folders) -> Result<Size> {
    ensure!(!output.is_dir(), "{} is a folder; name the file to write, as in -o plugin.wasm", output.display());
    let holds_other =
        files::read(output, MAX_PLUGIN_BYTES).is_ok_and(|bytes| !bytes.is_empty() && !bytes.starts_with(b"\0asm"));
    ensure!(!holds_other, "{} is not a plugin, so it is not replaced; name another file with -o", output.display());
    let build = if path.is_dir() { build_folder } else { build_script };
    let wasm = build(path, &Toolchain::new(folders))?;
    files::write_users(output, &wasm).map(|()| Size(wasm.len() as u64))
}
