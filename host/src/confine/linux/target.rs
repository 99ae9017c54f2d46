//! A file, or a free name, that a requester's path has been resolved to.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, Stat, fstat, openat2};
use rustix::io::Errno;

use super::procfs::own_path;
use crate::confine::checks::Kind;
use crate::confine::protection::Names;
use crate::model::paths::Tail;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(stat: &Stat) -> Self {
        Self { device: stat.st_dev, inode: stat.st_ino }
    }
}

pub struct Target {
    pub path: PathBuf,
    /// What it was called before each link that led here.
    pub aliases: Vec<PathBuf>,
    /// The error is `NOENT` for a name that could be made.
    pub found: Result<Found, Errno>,
    pub tail: Tail,
}

pub struct Found {
    pub handle: OwnedFd,
    pub stat: Stat,
}

impl Found {
    pub fn new(handle: OwnedFd) -> Result<Self, Errno> {
        Ok(Self { stat: fstat(&handle)?, handle })
    }

    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.stat.st_mode)
    }

    pub fn id(&self) -> FileId {
        FileId::of(&self.stat)
    }

    pub fn is_folder(&self) -> bool {
        self.kind() == FileType::Directory
    }

    /// What the policy takes it for.
    pub fn policy_kind(&self) -> Kind {
        if self.kind() == FileType::RegularFile { kind_by_mode(self.stat.st_mode) } else { Kind::Other }
    }

    pub fn own_path(&self) -> PathBuf {
        own_path(&self.handle)
    }

    /// Opens this very file, whatever its name leads to by now.
    pub fn open(&self, flags: OFlags) -> Result<OwnedFd, Errno> {
        let flags =
            flags.difference(OFlags::CREATE | OFlags::EXCL | OFlags::NOFOLLOW) | OFlags::CLOEXEC | OFlags::NOCTTY;
        rustix::fs::open(self.own_path(), flags, Mode::empty())
    }
}

impl Target {
    pub fn names(&self) -> Names<'_> {
        Names { path: &self.path, aliases: &self.aliases }
    }

    pub fn existing(&self) -> Result<&Found, Errno> {
        self.found.as_ref().map_err(|&error| error)
    }

    /// Whether it is a pipe, a socket or a piece of memory that the requester holds already, and no file on a disk.
    pub fn is_anonymous(&self) -> bool {
        self.path.is_relative()
    }

    pub fn entry(&self) -> Result<NameInFolder<'_>, Errno> {
        let (folder, name) = self.path.parent().zip(self.path.file_name()).ok_or(Errno::BUSY)?;
        Ok(NameInFolder { folder: open_exactly(folder, OFlags::DIRECTORY)?, name: name.as_ref() })
    }
}

/// The folder that holds a target, and its name there.
pub struct NameInFolder<'a> {
    pub folder: OwnedFd,
    pub name: &'a Path,
}

/// What a regular file of this mode is.
pub fn kind_by_mode(mode: u32) -> Kind {
    if mode & 0o111 == 0 { Kind::File } else { Kind::Program }
}

/// Fails with `LOOP` if there is a link on the way.
pub fn open_exactly(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    openat2(CWD, path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}
