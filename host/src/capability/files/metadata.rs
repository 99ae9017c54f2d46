//! A file's kind, times and identity, between our types and WASI's.

use std::fs::FileTimes;
use std::io;
use std::time::{Duration, SystemTime};

use cap_std::fs::{FileType, Metadata, MetadataExt};
use rustix::io::Errno;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    Datetime, DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp,
};

use super::open_file::OpenFile;

pub fn type_of(kind: FileType) -> DescriptorType {
    match kind {
        _ if kind.is_dir() => DescriptorType::Directory,
        _ if kind.is_file() => DescriptorType::RegularFile,
        _ if kind.is_symlink() => DescriptorType::SymbolicLink,
        _ => DescriptorType::Unknown,
    }
}

pub fn stat(metadata: Option<Metadata>) -> DescriptorStat {
    let metadata = metadata.as_ref();
    let time = |get: fn(&Metadata) -> (i64, i64)| {
        let (seconds, nanoseconds) = get(metadata?);
        Some(Datetime { seconds: seconds.try_into().ok()?, nanoseconds: nanoseconds.try_into().ok()? })
    };
    DescriptorStat {
        type_: metadata.map_or(DescriptorType::Directory, |metadata| type_of(metadata.file_type())),
        link_count: metadata.map_or(1, Metadata::nlink),
        size: metadata.map_or(0, Metadata::len),
        data_access_timestamp: time(|it| (it.atime(), it.atime_nsec())),
        data_modification_timestamp: time(|it| (it.mtime(), it.mtime_nsec())),
        status_change_timestamp: time(|it| (it.ctime(), it.ctime_nsec())),
    }
}

/// C libraries take `lower` for the inode, and skip a listed entry whose inode is zero.
pub fn identity(metadata: Option<Metadata>) -> MetadataHashValue {
    let (lower, upper) = metadata.map_or((1, 0), |metadata| (metadata.ino(), metadata.dev()));
    MetadataHashValue { lower, upper }
}

pub fn set_times(file: &OpenFile, read: NewTimestamp, written: NewTimestamp) -> io::Result<()> {
    file.quota()?;
    let time = |time| match time {
        NewTimestamp::NoChange => Ok(None),
        NewTimestamp::Now => Ok(Some(SystemTime::now())),
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) => {
            let since = Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanoseconds.into()));
            SystemTime::UNIX_EPOCH.checked_add(since).map(Some).ok_or(Errno::OVERFLOW)
        }
    };
    let times = time(read)?.map_or(FileTimes::new(), |read| FileTimes::new().set_accessed(read));
    file.file.set_times(time(written)?.map_or(times, |written| times.set_modified(written)))
}
