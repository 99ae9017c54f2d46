//! The SDKs, templates and runtimes that the binary carries.

use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, DirEntry};

use super::toolchain::write;

pub const WIT: &str = include_str!("../../wit/plugin.wit");

/// Every file of an embedded folder, without what tools leave in a checkout.
pub fn files(folder: &'static Dir) -> Vec<(&'static Path, &'static [u8])> {
    let is_litter = |path: &Path| {
        ["__pycache__", "node_modules", "target", ".mypy_cache", ".ruff_cache"].iter().any(|name| path.ends_with(name))
    };
    let files = folder.entries().iter().filter(|entry| !is_litter(entry.path())).flat_map(|entry| match entry {
        DirEntry::Dir(folder) => files(folder),
        DirEntry::File(file) => vec![(file.path(), file.contents())],
    });
    files.collect()
}

/// Writes an embedded folder's files into `to`.
pub fn unpack(folder: &'static Dir, to: &Path) -> Result<()> {
    files(folder).into_iter().try_for_each(|(path, bytes)| write(&to.join(path.strip_prefix(folder.path())?), bytes))
}
