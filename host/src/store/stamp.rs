//! The one check for whether files have changed. What was learnt from reading them is cached under their stamp, so a
//! warm call does not read them.

use std::fmt::Write;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, FileType, statat};
use serde::{Deserialize, Serialize};

use super::Cache;
use crate::model::Digest;

/// File times are coarse, so a file this young could change again without their moving.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// The state of some files. It differs after any change to one: an owner can set every time but `ctime`.
pub struct Stamp {
    /// A line for each file.
    text: String,
    changes: Vec<SystemTime>,
}

impl Stamp {
    /// `None` stands for a file that is missing.
    pub fn of<'a>(files: impl IntoIterator<Item = Option<&'a Metadata>>) -> Self {
        let mut stamp = Self { text: String::new(), changes: Vec::new() };
        for file in files {
            if let Some(file) = file {
                let (seconds, nanoseconds) = (file.ctime(), file.ctime_nsec());
                let _ = write!(stamp.text, "{} {} {} {seconds}.{nanoseconds}", file.dev(), file.ino(), file.len());
                stamp.changes.push(time_of(seconds, nanoseconds));
            }
            stamp.text.push('\n');
        }
        stamp
    }

    /// What `read` finds in the files, from the cache's `entry` if they are as they were. An error is not cached.
    pub fn cached_text<E>(
        &self,
        cache: Option<&Cache>,
        entry: &str,
        read: impl FnOnce() -> Result<String, E>,
    ) -> Result<String, E> {
        if let Some(path) = cache.and_then(|cache| cache.get(entry))
            && let Ok(record) = fs::read_to_string(path)
            && let Some(found) = record.strip_prefix(&self.text)
        {
            return Ok(found.into());
        }
        let cache = self.cache_if_settled(cache);
        let found = read()?;
        record(cache, entry, &format!("{}{found}", self.text));
        Ok(found)
    }

    /// Whether the files differ from `expected`, as `compare` finds. The answer is in the name of its cache entry, which
    /// spares a warm call even the reading of that.
    pub fn cached_difference(&self, cache: Option<&Cache>, expected: &Digest, compare: impl FnOnce() -> bool) -> bool {
        let id = Digest::of(format!("{}{expected}", self.text).as_bytes());
        let (same, changed) = (format!("{}.same", id.short()), format!("{}.changed", id.short()));
        let is_recorded = |entry| cache.is_some_and(|cache| cache.get(entry).is_some());
        if is_recorded(&same) {
            return false;
        }
        if is_recorded(&changed) {
            return true;
        }
        let cache = self.cache_if_settled(cache);
        let differs = compare();
        record(cache, if differs { &changed } else { &same }, "");
        differs
    }

    fn cache_if_settled<'a>(&self, cache: Option<&'a Cache>) -> Option<&'a Cache> {
        cache.filter(|_| self.is_settled())
    }

    /// This must be asked before any of the files is read.
    fn is_settled(&self) -> bool {
        !self.changes.iter().copied().any(is_young)
    }
}

/// A stamp for one folder among thousands, which allocates nothing.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FolderStamp {
    inode: u64,
    /// `None` for a folder that had only just changed.
    change: Option<SystemTime>,
}

impl FolderStamp {
    /// `None` unless there is a folder at `path`, from `top`.
    pub fn of(top: &File, path: &Path) -> Option<Self> {
        let mut stamp = Self::now(top, path)?;
        stamp.change.take_if(|change| is_young(*change));
        Some(stamp)
    }

    pub fn still_holds(&self, top: &File, path: &Path) -> bool {
        Self::now(top, path).as_ref() == Some(self)
    }

    fn now(top: &File, path: &Path) -> Option<Self> {
        let stat = statat(top, path, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let change = time_of(stat.st_ctime as _, stat.st_ctime_nsec as _);
        FileType::from_raw_mode(stat.st_mode).is_dir().then_some(Self { inode: stat.st_ino, change: Some(change) })
    }
}

fn time_of(seconds: i64, nanoseconds: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32)
}

fn is_young(change: SystemTime) -> bool {
    change.elapsed().is_ok_and(|age| age <= SETTLING_TIME)
}

fn record(cache: Option<&Cache>, entry: &str, text: &str) {
    if let Some(cache) = cache {
        // Without the record, the next call only reads the files again.
        let _ = cache.put(entry, text.as_bytes());
    }
}
