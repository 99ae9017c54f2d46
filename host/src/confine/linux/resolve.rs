//! Finds the file that a caller's path leads to, as the kernel would for that caller.
//!
//! The result is a real path together with a handle that was opened by that path without following any link. So what
//! is judged is what is used, whatever is renamed or relinked meanwhile.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::broker::Broker;
use super::caller::Caller;
use super::outcome::{Outcome, look_outside};
use super::procfs::process_in;
use super::target::{Found, Target, open_exactly};
use crate::model::paths;
use crate::model::paths::Tail;
use crate::store::files::MAX_LINKS;

/// How `/proc` marks the name of an open file that has been removed.
const REMOVED: &str = " (deleted)";

/// Whether a link at the end of a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Followed,
    /// As with `O_NOFOLLOW`: not followed, unless a slash comes after it.
    Itself,
    /// A name that is to be made, moved or removed. It is not followed even before a slash.
    Entry,
}

impl Broker<'_> {
    /// `folder` is the descriptor at which a relative path starts.
    pub(super) fn resolve(&self, caller: &Caller, folder: i32, path: &Path, last: Last) -> Outcome<Target> {
        if path.as_os_str().is_empty() {
            return Err(Errno::NOENT.into());
        }
        let whole = if path.is_absolute() { path.into() } else { start_of(caller, folder)?.join(path) };
        let tail = Tail::of(path);
        let last = match (last, tail) {
            (_, Tail::Dots) | (Last::Itself, Tail::Slash) => Last::Followed,
            _ => last,
        };
        let mut target =
            Target { path: whole.components().collect(), aliases: Vec::new(), found: Err(Errno::LOOP), tail };
        // Most paths have no link in them, and the kernel can say so in one call.
        if !whole.components().any(|name| name == Component::ParentDir) {
            target.found = find(&target.path, last);
        }
        if matches!(target.found, Err(Errno::LOOP)) {
            self.walk(caller, &mut target, last)?;
        }
        let needs_folder = tail != Tail::Name && last == Last::Followed;
        if needs_folder && target.found.as_ref().is_ok_and(|found| !found.is_folder()) {
            return Err(Errno::NOTDIR.into());
        }
        Ok(target)
    }

    /// The file that one of the caller's descriptors stands for.
    pub(super) fn resolve_descriptor(&self, caller: &Caller, descriptor: i32) -> Outcome<Target> {
        let mut target =
            Target { path: PathBuf::new(), aliases: Vec::new(), found: Err(Errno::BADF), tail: Tail::Name };
        pin(&link_for(caller, descriptor), &mut target).or(Err(Errno::BADF))?;
        Ok(target)
    }

    /// Follows `target.path` one name at a time.
    fn walk(&self, caller: &Caller, target: &mut Target, last: Last) -> Outcome<()> {
        let mut pending: Vec<OsString> = target.path.iter().rev().map(Into::into).collect();
        let mut current = PathBuf::new();
        while let Some(name) = pending.pop() {
            if name == ".." {
                if !current.is_dir() {
                    return Err(Errno::NOTDIR.into());
                }
                current.pop();
                continue;
            }
            current.push(name);
            if pending.is_empty() && last != Last::Followed {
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
    Found::new(open_exactly(path, if last == Last::Followed { OFlags::empty() } else { OFlags::NOFOLLOW })?)
}
