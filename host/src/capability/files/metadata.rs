//! A file's kind, times and identity, between our types and WASI's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

use cap_std::fs::{FileType, FileTypeExt, Metadata, MetadataExt};
use rustix::fs::{Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};
use rustix::io::Errno;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    Datetime, DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp,
};

/// As in Wasmtime, FIFOs and sockets are of unknown type: preview1 has no type that matches either.
pub fn type_of(kind: FileType) -> DescriptorType {
    match kind {
        _ if kind.is_dir() => DescriptorType::Directory,
        _ if kind.is_file() => DescriptorType::RegularFile,
        _ if kind.is_symlink() => DescriptorType::SymbolicLink,
        _ if kind.is_char_device() => DescriptorType::CharacterDevice,
        _ if kind.is_block_device() => DescriptorType::BlockDevice,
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

/// C libraries take `lower` for the inode and have one device, so it alone must tell files apart, and outlast a write.
/// A folder without metadata is known by its path.
pub fn identity(path: &Path, metadata: Option<Metadata>) -> MetadataHashValue {
    let key = metadata.map(|metadata| (metadata.dev(), metadata.ino())).ok_or(path);
    MetadataHashValue { lower: BuildHasherDefault::<DefaultHasher>::new().hash_one(key), upper: 0 }
}

pub fn timestamps(read: NewTimestamp, written: NewTimestamp) -> io::Result<Timestamps> {
    let time = |time| match time {
        NewTimestamp::NoChange => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }),
        NewTimestamp::Now => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_NOW }),
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) => {
            seconds.try_into().map(|tv_sec| Timespec { tv_sec, tv_nsec: nanoseconds.into() }).or(Err(Errno::OVERFLOW))
        }
    };
    Ok(Timestamps { last_access: time(read)?, last_modification: time(written)? })
}
