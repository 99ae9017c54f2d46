//! Finds the file that a requester's path leads to, as the kernel would for that requester.
//!
//! The result is a real path together with a handle that was opened by that path without following any link. So what
//! is judged is what is used, whatever is renamed or relinked meanwhile.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::broker::Broker;
use super::outcome::{Outcome, look_outside};
use super::procfs::process_in;
use super::requester::Requester;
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
    pub(super) fn resolve(&self, requester: &Requester, folder: i32, path: &Path, last: Last) -> Outcome<Target> {
        if path.as_os_str().is_empty() {
            return Err(Errno::NOENT.into());
        }
        let whole = if path.is_absolute() { path.into() } else { start_of(requester, folder)?.join(path) };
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
            self.walk(requester, &mut target, last)?;
        }
        let needs_folder = tail != Tail::Name && last == Last::Followed;
        if needs_folder && target.found.as_ref().is_ok_and(|found| !found.is_folder()) {
            return Err(Errno::NOTDIR.into());
        }
        Ok(target)
    }

    /// The file that one of the requester's descriptors stands for.
    pub(super) fn resolve_descriptor(&self, requester: &Requester, descriptor: i32) -> Outcome<Target> {
        let mut target =
            Target { path: PathBuf::new(), aliases: Vec::new(), found: Err(Errno::BADF), tail: Tail::Name };
        pin(&link_for(requester, descriptor), &mut target).or(Err(Errno::BADF))?;
        Ok(target)
    }

    /// Follows `target.path` one name at a time.
    fn walk(&self, requester: &Requester, target: &mut Target, last: Last) -> Outcome<()> {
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
            let Some(link) = self.link_at(requester, &current, pending.is_empty())? else { continue };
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

    /// Where a link leads for the requester, or `None` if this is no link.
    fn link_at(&self, requester: &Requester, path: &Path, is_last: bool) -> Outcome<Option<PathBuf>> {
        if path == Path::new("/proc/self") {
            return Ok(Some(requester.process()?.to_string().into()));
        }
        if path == Path::new("/proc/thread-self") {
            return Ok(Some(format!("{}/task/{}", requester.process()?, requester.thread).into()));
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

fn link_for(requester: &Requester, descriptor: i32) -> PathBuf {
    if descriptor == libc::AT_FDCWD {
        requester.proc_path("cwd")
    } else {
        requester.proc_path(format_args!("fd/{descriptor}"))
    }
}

fn start_of(requester: &Requester, folder: i32) -> Result<PathBuf, Errno> {
    let start = link_for(requester, folder).read_link().or(Err(Errno::BADF))?;
    if start.is_absolute() { Ok(start) } else { Err(Errno::NOTDIR) }
}

/// Takes hold of what a link in `/proc` stands for, and only then asks for its name, which the requester could change.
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
