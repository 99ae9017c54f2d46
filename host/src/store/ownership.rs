//! What root makes in a user's folder becomes that user's. `sudo` may keep `HOME`, and anything of root's left there
//! would be closed to the user's own calls.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use rustix::fs::{AtFlags, Gid, Uid, chownat, fstat};
use rustix::process::geteuid;

/// Gives something that was just made to the owner of its folder, if we are root and that is someone else.
pub fn settle(path: &Path) {
    if geteuid().is_root()
        && let Some((Ok(folder), name)) = path.parent().map(File::open).zip(path.file_name())
    {
        settle_in(folder, name);
    }
}

/// Through the folder's handle and no link, so that its owner gets nothing that lies elsewhere.
pub fn settle_in(folder: impl AsFd, name: &OsStr) {
    if geteuid().is_root()
        && let Some(stat) = fstat(&folder).ok().filter(|stat| stat.st_uid != 0)
    {
        let (user, group) = (Uid::from_raw(stat.st_uid), Gid::from_raw(stat.st_gid));
        // It fails where the filesystem or the namespace has no such owner, and then root may as well keep it.
        let _ = chownat(folder, name, Some(user), Some(group), AtFlags::SYMLINK_NOFOLLOW);
    }
}

/// Makes a folder and any above it, settling each.
pub fn make_folders(path: &Path, mode: u32) -> io::Result<()> {
    let make = || DirBuilder::new().mode(mode).create(path).map(|()| settle(path));
    let made = make().or_else(|error| match path.parent() {
        Some(parent) if error.kind() == io::ErrorKind::NotFound => make_folders(parent, mode).and_then(|()| make()),
        _ => Err(error),
    });
    made.or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}
