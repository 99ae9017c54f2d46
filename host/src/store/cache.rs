use std::fs::{self, DirBuilder, File, FileTimes, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use rustix::process::geteuid;
use tempfile::{NamedTempFile, TempPath};

use super::{Folders, Lock, files};

/// Past either limit the entries that were used longest ago go.
const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 2_000;
/// An entry's use is marked only this often, so that a warm call does not write.
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// An entry with a younger mark stays whatever the limits. That spans a weekend, and the day by which a mark may lag.
const IN_USE: Duration = Duration::from_secs(4 * DAY.as_secs());

/// Files that can be made again, some of them native code. Each stands alone, so there is no index to break.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

#[derive(PartialEq)]
enum FolderState {
    Missing,
    Ours,
    Unsafe,
}

impl FolderState {
    fn of(metadata: io::Result<Metadata>, is_safe: fn(&Metadata) -> bool) -> Self {
        match metadata {
            Err(_) => Self::Missing,
            Ok(metadata) if is_safe(&metadata) => Self::Ours,
            Ok(_) => Self::Unsafe,
        }
    }
}

impl Cache {
    /// Fails if someone else could change what is in it.
    pub fn open(folders: &Folders) -> Result<Self> {
        let mut folder = folders.cache();
        let mut state = FolderState::of(fs::metadata(&folder), is_ours);
        // In a user's home, as under `sudo`, root must neither run that user's native code nor take over the cache.
        if state != FolderState::Ours
            && geteuid().is_root()
            && fs::metadata(&folders.home).is_ok_and(|home| home.uid() != 0)
        {
            folder.push("root");
            // A link here is the user's, and could lead to any folder of root's.
            state = FolderState::of(folder.symlink_metadata(), |metadata| metadata.is_dir() && is_ours(metadata));
        }
        ensure!(
            state != FolderState::Unsafe,
            "the cache {0} is another user's or open to other users, so it is not used; delete it: rm -r {0}",
            folder.display()
        );
        Ok(Self { folder })
    }

    /// An entry's path, if it is there and untouched since `put` wrote it.
    pub fn get(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join(name);
        let metadata = path.symlink_metadata().ok()?;
        if !metadata.is_file() || !is_ours(&metadata) || metadata.modified().ok()? != seal(&metadata) {
            return None;
        }
        if idle_time(&metadata) > DAY {
            // Without the mark, the entry is at worst made again.
            let _ = mark_as_used(&path);
        }
        Some(path)
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let sealed = |draft: &NamedTempFile| draft.as_file().set_modified(seal(&draft.as_file().metadata()?));
        let _ = self.prune();
        files::replace(&self.folder.join(name), bytes, make_folder, sealed)
    }

    /// Held while an entry is made, so that concurrent first calls make it once. Its file goes with it, which at worst
    /// lets two calls try at once what a third has failed at.
    pub fn lock(&self, name: &str, deadline: Instant) -> io::Result<impl Sized + use<>> {
        make_folder(&self.folder)?;
        let path = self.folder.join(format!("{name}.lock"));
        let lock = Lock::acquire(&path, deadline)?;
        Ok((TempPath::try_from_path(path)?, lock))
    }

    fn prune(&self) -> io::Result<()> {
        let listing = fs::read_dir(&self.folder)?.flatten();
        let mut entries: Vec<_> = listing.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        entries.sort_by_cached_key(|(_, metadata)| idle_time(metadata));
        let mut bytes = 0;
        for (count, (path, metadata)) in entries.iter().enumerate() {
            bytes += metadata.len();
            if (bytes > MAX_BYTES || count >= MAX_ENTRIES) && idle_time(metadata) > IN_USE {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Unlike our other folders, the cache stays its maker's, also if that is root.
fn make_folder(folder: &Path) -> io::Result<()> {
    files::make_private_folder(folder.parent().unwrap_or(folder))?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Moves the access and change times, and leaves the seal alone.
fn mark_as_used(entry: &Path) -> io::Result<()> {
    File::open(entry)?.set_times(FileTimes::new().set_accessed(SystemTime::now()))
}

/// How long ago an entry was made or marked. Only that moves both times: a backup moves one, and `chmod` the other.
fn idle_time(metadata: &Metadata) -> Duration {
    let marked = Duration::from_secs(metadata.atime().min(metadata.ctime()).max(0) as u64);
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(marked)
}

fn is_ours(metadata: &Metadata) -> bool {
    metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// The modification time that marks an entry as whole. Any later write moves it, and a copy from elsewhere has
/// another inode, so both are noticed without reading the file. It is no defence against this user's own programs.
fn seal(metadata: &Metadata) -> SystemTime {
    // An even number of seconds in the past, which every filesystem can hold.
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + 2 * ((metadata.ino() ^ metadata.len()) % 100_000_000))
}
