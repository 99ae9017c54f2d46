//! What root makes in a user's folder becomes that user's. `sudo` may keep `HOME`, and anything of root's left there
//! would be closed to the user's own calls.
//!
//! That user can change any name in the folder meanwhile, so only what is open is given away, and never a name.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use rustix::fs::{AtFlags, Dir, FileType, Gid, Mode, OFlags, Uid, fchown, fstat, open, openat, statat};
use rustix::process::geteuid;

const AS_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

/// Gives a file that was just made at `path` to the owner of its folder, if we are root and that is someone else.
pub fn settle(path: &Path, made: &File) {
    if let Some((folder, name)) = folder_of(path) {
        settle_in(folder, name, made);
    }
}

pub fn settle_in(folder: impl AsFd, name: &OsStr, made: impl AsFd) {
    if geteuid().is_root()
        && let Some(owner) = fstat(&folder).ok().filter(|owner| owner.st_uid != 0)
        && let (Ok(named), Ok(opened)) = (statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW), fstat(&made))
        // It lies in this folder, and nowhere else.
        && (named.st_dev, named.st_ino) == (opened.st_dev, opened.st_ino)
        && (named.st_nlink == 1 || FileType::from_raw_mode(named.st_mode).is_dir())
    {
        // It fails where the filesystem or the namespace has no such owner, and then root may as well keep it.
        let _ = fchown(made, Some(Uid::from_raw(owner.st_uid)), Some(Gid::from_raw(owner.st_gid)));
    }
}

/// Making a folder does not open it, so one with more in it than `.` and `..` may be another that has taken its name.
pub fn settle_folder_in(folder: impl AsFd, name: &OsStr) {
    if geteuid().is_root()
        && let Ok(made) = openat(&folder, name, AS_FOLDER | OFlags::NOFOLLOW, Mode::empty())
        && Dir::read_from(&made).is_ok_and(|mut entries| entries.nth(2).is_none())
    {
        settle_in(folder, name, made);
    }
}

/// Makes a folder and any above it, settling each.
pub fn make_folders(path: &Path, mode: u32) -> io::Result<()> {
    let mut made = make_folder(path, mode);
    if made.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        && let Some(parent) = path.parent()
    {
        made = make_folders(parent, mode).and_then(|()| make_folder(path, mode));
    }
    if made.is_err() && path.is_dir() { Ok(()) } else { made }
}

fn make_folder(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(mode).create(path)?;
    if let Some((folder, name)) = folder_of(path) {
        settle_folder_in(folder, name);
    }
    Ok(())
}

/// The folder that holds `path`, and its name there. Only root has a use for them.
fn folder_of(path: &Path) -> Option<(OwnedFd, &OsStr)> {
    if !geteuid().is_root() {
        return None;
    }
    open(path.parent()?, AS_FOLDER, Mode::empty()).ok().zip(path.file_name())
}
