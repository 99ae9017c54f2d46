//! Finds the file that a caller's path leads to, as the kernel would for that caller.
//!
//! The result is a real path together with a handle that was opened by that path without following any link. So what
//! is judged is what is used, whatever is renamed or relinked meanwhile.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, Stat, fstat, openat2};
use rustix::io::Errno;
use rustix::process::Pid;

use super::{Caller, FileId, Outcome, Supervisor};
use crate::confine::{Lack, Names};
use crate::hook::paths;
use crate::store::files::MAX_LINKS;

/// How `/proc` marks the name of an open file that has been removed.
const REMOVED: &str = " (deleted)";

/// Whether a link at the end of a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Followed,
    Itself,
}

pub struct Target {
    pub path: PathBuf,
    /// What it was called before each link that led here.
    aliases: Vec<PathBuf>,
    /// The error is `NOENT` for a name that could be made.
    pub found: Result<Found, Errno>,
    /// Whether it was written so that only a folder can have it.
    pub names_folder: bool,
}

pub struct Found {
    pub handle: OwnedFd,
    pub stat: Stat,
}

impl Found {
    fn new(handle: OwnedFd) -> Result<Self, Errno> {
        Ok(Self { stat: fstat(&handle)?, handle })
    }

    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.stat.st_mode)
    }

    pub fn id(&self) -> FileId {
        (self.stat.st_dev, self.stat.st_ino)
    }

    /// A path that leads to this very file, for the calls that take no handle.
    pub fn own_path(&self) -> PathBuf {
        own_path(&self.handle)
    }
}

impl Target {
    pub fn names(&self) -> Names<'_> {
        Names { path: &self.path, aliases: &self.aliases }
    }

    pub fn existing(&self) -> Result<&Found, Errno> {
        self.found.as_ref().map_err(|&error| error)
    }

    /// Whether it is a pipe, a socket or a piece of memory that the caller holds already, and no file on a disk.
    pub fn is_anonymous(&self) -> bool {
        self.path.is_relative()
    }

    /// The folder that holds it, and its name there.
    pub fn entry(&self) -> Result<(OwnedFd, &Path), Errno> {
        let (folder, name) = self.path.parent().zip(self.path.file_name()).ok_or(Errno::BUSY)?;
        Ok((open_exactly(folder, OFlags::DIRECTORY)?, name.as_ref()))
    }
}

impl Supervisor<'_> {
    /// `folder` is the descriptor at which a relative path starts.
    pub(super) fn resolve(&self, caller: &Caller, folder: i32, path: &Path, last: Last) -> Outcome<Target> {
        let written = path.as_os_str().as_encoded_bytes();
        if written.is_empty() {
            return Err(Errno::NOENT.into());
        }
        let whole = if path.is_absolute() { path.into() } else { start_of(caller, folder)?.join(path) };
        let names_folder = written.ends_with(b"/") || written.ends_with(b"/.") || written == b".";
        let mut target =
            Target { path: whole.components().collect(), aliases: Vec::new(), found: Err(Errno::LOOP), names_folder };
        // Most paths have no link in them, and the kernel can say so in one call.
        if !whole.components().any(|name| name == Component::ParentDir) {
            target.found = find(&target.path, last);
        }
        if matches!(target.found, Err(Errno::LOOP)) {
            self.walk(caller, &mut target, last)?;
        }
        if names_folder && target.found.as_ref().is_ok_and(|found| found.kind() != FileType::Directory) {
            return Err(Errno::NOTDIR.into());
        }
        Ok(target)
    }

    /// The file that one of the caller's descriptors stands for.
    pub(super) fn resolve_descriptor(&self, caller: &Caller, descriptor: i32) -> Outcome<Target> {
        let mut target =
            Target { path: PathBuf::new(), aliases: Vec::new(), found: Err(Errno::BADF), names_folder: false };
        pin(&link_for(caller, descriptor), &mut target).or(Err(Errno::BADF))?;
        Ok(target)
    }

    /// Follows `target.path` one name at a time.
    fn walk(&self, caller: &Caller, target: &mut Target, last: Last) -> Outcome<()> {
        let mut pending: Vec<OsString> = target.path.iter().rev().map(Into::into).collect();
        let mut current = PathBuf::new();
        while let Some(name) = pending.pop() {
            if name == ".." {
                current.pop();
                continue;
            }
            current.push(name);
            if pending.is_empty() && last == Last::Itself {
                break;
            }
            let Some(link) = self.link_at(caller, &current, pending.is_empty())? else { continue };
            if pending.is_empty() && process_in(&current).is_some() {
                return Ok(pin(&current, target)?);
            }
            if target.aliases.len() == MAX_LINKS {
                return Err(Errno::LOOP.into());
            }
            target.aliases.push(paths::normal(&current.join(pending.iter().rev().collect::<PathBuf>())));
            current.pop();
            pending.extend(link.iter().rev().filter(|name| *name != ".").map(Into::into));
        }
        target.aliases.retain(|alias| !alias.starts_with("/proc") && !alias.starts_with("/dev"));
        target.found = find(&current, last);
        target.path = current;
        Ok(())
    }

    /// Where a link leads for the caller, or `None` if this is no link.
    fn link_at(&self, caller: &Caller, path: &Path, is_last: bool) -> Outcome<Option<PathBuf>> {
        if path == Path::new("/proc/self") {
            return Ok(Some(caller.process()?.to_string().into()));
        }
        if path == Path::new("/proc/thread-self") {
            return Ok(Some(format!("{}/task/{}", caller.process()?, caller.thread).into()));
        }
        match path.read_link().map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO)) {
            Ok(_) if process_in(path).is_some_and(|process| !self.groups.holds(process)) => Err(look_outside().into()),
            Ok(link) => Ok(Some(link)),
            Err(Errno::INVAL) => Ok(None),
            Err(Errno::NOENT) if is_last => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

pub fn look_outside() -> Lack {
    Lack::Forbidden("a process outside the hook".into())
}

/// The process whose folder in `/proc` holds `path`.
pub fn process_in(path: &Path) -> Option<Pid> {
    let number: u32 = path.strip_prefix("/proc").ok()?.iter().next()?.to_str()?.parse().ok()?;
    Pid::from_raw(number.try_into().ok()?)
}

fn link_for(caller: &Caller, descriptor: i32) -> PathBuf {
    if descriptor == libc::AT_FDCWD {
        caller.proc_path("cwd")
    } else {
        caller.proc_path(format_args!("fd/{descriptor}"))
    }
}

fn start_of(caller: &Caller, folder: i32) -> Result<PathBuf, Errno> {
    let start = link_for(caller, folder).read_link().or(Err(Errno::BADF))?;
    if start.is_absolute() { Ok(start) } else { Err(Errno::NOTDIR) }
}

/// Takes hold of what a link in `/proc` stands for, and only then asks for its name, which the caller could change.
fn pin(link: &Path, target: &mut Target) -> Result<(), Errno> {
    let found = Found::new(rustix::fs::open(link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)?;
    let name = found.own_path().read_link().or(Err(Errno::NOENT))?;
    let before_removal = name.to_string_lossy().strip_suffix(REMOVED).map(PathBuf::from);
    target.aliases.retain(|alias| !alias.starts_with("/proc") && !alias.starts_with("/dev"));
    target.path = match before_removal {
        Some(name) if found.stat.st_nlink == 0 && name.to_string_lossy().starts_with("/memfd:") => "memfd".into(),
        Some(earlier) => {
            target.aliases.push(earlier);
            name
        }
        None => name,
    };
    target.found = Ok(found);
    Ok(())
}

fn find(path: &Path, last: Last) -> Result<Found, Errno> {
    Found::new(open_exactly(path, if last == Last::Itself { OFlags::NOFOLLOW } else { OFlags::empty() })?)
}

/// Fails with `LOOP` if there is a link on the way.
fn open_exactly(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    openat2(CWD, path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

pub fn own_path(handle: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
}
