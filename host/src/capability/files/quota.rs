use std::fs::DirEntry;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustix::io::Errno;

use super::leftovers;

/// What an empty file or folder counts for, so that their number is limited too.
pub const ENTRY_BYTES: u64 = 4096;

/// How much a hook may add to the disk.
#[derive(Debug, Default)]
pub struct Quota {
    limit: u64,
    /// Folders whose content counts already. They are measured only when something is added.
    folders: Vec<PathBuf>,
    /// The one among them that is a script's `/tmp`.
    temporary: Option<PathBuf>,
    held: OnceLock<u64>,
    added: AtomicU64,
    exceeded: OnceLock<()>,
    disk_fault: OnceLock<String>,
}

impl Quota {
    pub fn new(limit: u64, folders: Vec<PathBuf>) -> Self {
        Self { limit, folders, ..Self::default() }
    }

    pub fn clearing(self, temporary: Option<PathBuf>) -> Self {
        Self { temporary, ..self }
    }

    /// What the folders hold. Once that is half of the limit, a script's leftovers go first.
    fn measure(&self) -> u64 {
        let size = || sum(self.folders.iter().map(|folder| size_of_folder(folder)));
        let held = size();
        let Some(temporary) = self.temporary.as_ref().filter(|_| held > self.limit / 2) else { return held };
        leftovers::clear(temporary);
        size()
    }

    pub fn charge(&self, bytes: u64) -> io::Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let held = *self.held.get_or_init(|| self.measure());
        let added = self.added.load(Relaxed).saturating_add(bytes);
        if held.saturating_add(added) > self.limit {
            let _ = self.exceeded.set(());
            return Err(Errno::NOSPC.into());
        }
        self.added.store(added, Relaxed);
        Ok(())
    }

    pub fn was_exceeded(&self) -> bool {
        self.exceeded.get().is_some()
    }

    /// Remembers a full or read-only disk, which a plugin's C library reports only as "I/O error".
    pub fn note(&self, error: &io::Error) {
        if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::ReadOnlyFilesystem) {
            let _ = self.disk_fault.set(error.to_string());
        }
    }

    pub fn disk_fault(&self) -> Option<&String> {
        self.disk_fault.get()
    }
}

/// What cannot be measured, as a tree deeper than a path can name, counts as over any limit.
fn size_of_folder(folder: &Path) -> u64 {
    let size = |entry: io::Result<DirEntry>| match entry.and_then(|entry| Ok((entry.metadata()?, entry.path()))) {
        Ok((metadata, path)) if metadata.is_dir() => size_of_folder(&path),
        found => found.map_or(u64::MAX, |(metadata, _)| metadata.len()),
    };
    match folder.read_dir() {
        Ok(entries) => sum(entries.map(|entry| size(entry).saturating_add(ENTRY_BYTES))),
        // A plugin can hide nothing in these.
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => 0,
        Err(_) => u64::MAX,
    }
}

fn sum(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}
