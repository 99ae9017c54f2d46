//! Reading and replacing whole files.

use std::fmt;
use std::fs::{self, DirEntry, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::geteuid;
use tempfile::NamedTempFile;

use super::polling::wait_for;
use super::{ownership, permissions};
use crate::model::{Size, paths};
use crate::platform::absence::is_plainly_absent;

/// Linux's limits on one path.
pub const MAX_LINKS: usize = 40;
pub const MAX_PATH_BYTES: usize = 4096;
/// Config and settings files are far smaller, so a larger one is a mistake.
const MAX_TEXT_BYTES: u64 = 4 << 20;
const DRAFT_PREFIX: &str = ".hookcell-draft-";
/// A folder that stays locked for longer is locked by some other program.
const CLEARING_TIME: Duration = Duration::from_secs(1);
/// A file that changes this often while it is edited is being written without pause.
const EDIT_ATTEMPTS: usize = 5;

/// Reads a regular file of at most `max_bytes`. It never waits on a FIFO.
pub fn read(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_with(0, path, max_bytes)
}

/// As [`read`], with `None` if its folder has no such name. A link to nothing is an error.
pub fn read_if_listed(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    match read_with(libc::O_NOFOLLOW, path, max_bytes) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => read(path, max_bytes).map(Some),
        bytes => bytes.map(Some),
    }
}

fn read_with(flags: i32, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK | flags).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {}", Size(max_bytes))));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // Stopping at its length saves the read that would find the end.
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A config or settings file's text, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match read(path, MAX_TEXT_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => ensure_not_dangling(path).map(|()| None),
        bytes => {
            let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
            String::from_utf8(bytes).map(Some).with_context(|| format!("{} is not UTF-8; save it so", path.display()))
        }
    }
}

/// For a `path` that was not found: fails if the cause is a link to nothing, at any level. Taking it for absent would
/// quietly drop every hook that it set.
pub fn ensure_not_dangling(path: &Path) -> Result<()> {
    if is_plainly_absent(path) {
        return Ok(());
    }
    let nearest = path.ancestors().find_map(|above| Some((above, above.symlink_metadata().ok()?)));
    if let Some((link, metadata)) = nearest
        && metadata.is_symlink()
        && !link.exists()
    {
        bail!("{} is a link to a file or folder that does not exist; mend or remove the link", link.display());
    }
    Ok(())
}

/// Makes a folder, and any above it, that only this user can enter.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    ownership::make_folders(path, 0o700)
}

pub fn make_users_folder(path: &Path) -> io::Result<()> {
    ownership::make_folders(path, 0o777)
}

/// Opens one of our own files, which is made with its folder if need be.
pub(super) fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    // Under `sudo` a link here is the user's, and could lead root to any file.
    let no_links = if geteuid().is_root() { libc::O_NOFOLLOW } else { 0 };
    options.mode(0o600).custom_flags(libc::O_NONBLOCK | no_links);
    options.open(path).or_else(|_| {
        make_private_folder(path.parent().unwrap_or(path))?;
        let made = options.clone().create_new(true).open(path).inspect(|file| ownership::settle(path, file));
        made.or_else(|_| options.create(true).open(path))
    })
}

/// Replaces one of our own files, which only this user can read, in one step.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, make_private_folder, |draft| {
        ownership::settle(draft.path(), draft.as_file());
        Ok(())
    })
}

/// Removes one of our own files, and any draft of it that a killed process left.
pub fn remove_private(path: &Path) -> Result<()> {
    let _ = clear_old_drafts(path.parent().unwrap_or(path));
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

/// Replaces a user's file in one step. It keeps its owner and mode, and a link to it stays a link.
pub fn write_users(path: &Path, bytes: &[u8]) -> Result<()> {
    write_users_if(path, bytes, || Ok(()))
}

/// As [`write_users`], for an edit of the text `before`. Fails if the file no longer has it.
pub fn write_edited(path: &Path, before: &str, after: &str) -> Result<()> {
    write_users_if(path, after.as_bytes(), || ensure_unchanged(path, before))
}

/// Removes a user's file, unless its text is no longer `before`.
pub fn remove_unchanged(path: &Path, before: &str) -> Result<()> {
    ensure_unchanged(path, before)?;
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}

fn ensure_unchanged(path: &Path, before: &str) -> Result<()> {
    if read_text(path)?.unwrap_or_default() == before { Ok(()) } else { Err(ChangedMeanwhile(path.into()).into()) }
}

/// Another program saved the file after we had read it.
#[derive(Debug)]
struct ChangedMeanwhile(PathBuf);

impl fmt::Display for ChangedMeanwhile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} was changed meanwhile, so it was left alone; run the command again", self.0.display())
    }
}

impl std::error::Error for ChangedMeanwhile {}

/// Runs `edit`, which reads a file and saves it, and starts over if another program has saved the file in between.
pub fn edit_afresh<T>(mut edit: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..EDIT_ATTEMPTS {
        match edit() {
            Err(error) if error.is::<ChangedMeanwhile>() => {}
            done => return done,
        }
    }
    edit()
}

fn write_users_if(path: &Path, bytes: &[u8], last_check: impl FnOnce() -> Result<()>) -> Result<()> {
    let path = real_path(path);
    let before = fs::metadata(&path).ok();
    let finish = |draft: &NamedTempFile| match &before {
        Some(before) => {
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft, Some(before.uid()), Some(before.gid()));
            draft.as_file().set_permissions(before.permissions())
        }
        None => {
            ownership::settle(draft.path(), draft.as_file());
            draft.as_file().set_permissions(Permissions::from_mode(0o644))
        }
    };
    replace_if(&path, bytes, make_users_folder, finish, last_check)
}

/// Writes beside `path` and renames, so that a reader or a crash sees the old file or the new, and never a part.
pub(super) fn replace(
    path: &Path,
    bytes: &[u8],
    make_folder: impl FnOnce(&Path) -> io::Result<()>,
    finish: impl FnOnce(&NamedTempFile) -> io::Result<()>,
) -> Result<()> {
    replace_if(path, bytes, make_folder, finish, || Ok(()))
}

/// Other programs take no lock of ours, so `last_check` comes after all that is slow, just before the rename.
fn replace_if(
    path: &Path,
    bytes: &[u8],
    make_folder: impl FnOnce(&Path) -> io::Result<()>,
    finish: impl FnOnce(&NamedTempFile) -> io::Result<()>,
    last_check: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        make_folder(folder)?;
        let _drafting = clear_old_drafts(folder);
        let mut draft = NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)?;
        draft.as_file_mut().write_all(bytes)?;
        finish(&draft)?;
        draft.as_file().sync_all()?;
        last_check()?;
        draft.persist(path).map(drop).map_err(|error| error.error.into())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes the drafts that killed processes left. Each writer holds the shared lock that this returns while its own
/// draft exists, so whoever gets the lock alone knows that no draft is in use.
fn clear_old_drafts(folder: &Path) -> io::Result<File> {
    let lock = File::open(folder)?;
    if lock.try_lock().is_ok() {
        let is_draft = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
        for draft in fs::read_dir(folder)?.flatten().filter(is_draft) {
            let _ = fs::remove_file(draft.path());
        }
    }
    wait_for(|| lock.try_lock_shared(), Instant::now() + CLEARING_TIME)?;
    Ok(lock)
}

/// `path` with the links in its existing part resolved.
pub fn real_path(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MAX_LINKS {
        let existing =
            path.ancestors().find_map(|above| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?)));
        let Some((real, missing)) = existing else { break };
        let mut names = missing.iter();
        // The first name that does not resolve may be a link to a file that is yet to be made.
        match names.next().and_then(|name| real.join(name).read_link().ok()) {
            Some(target) => path = real.join(target).join(names.as_path()),
            None => return paths::normal(&real.join(missing)),
        }
    }
    path
}

/// The same as [`real_path`] for a path in `real_folder`, without looking at that folder again.
pub fn real_path_in(real_folder: &Path, inside: &Path) -> PathBuf {
    let whole = real_folder.join(inside);
    let mut path = real_folder.to_path_buf();
    for name in inside {
        path.push(name);
        match path.read_link() {
            Ok(_) => return real_path(&whole),
            Err(error) if error.kind() == io::ErrorKind::NotFound => break,
            Err(_) => {}
        }
    }
    whole
}

/// The device and inode, which two paths share only if they lead to the same file.
pub fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.metadata(), other.metadata()), (Ok(one), Ok(other)) if identity(&one) == identity(&other))
}

/// Whether `path` is a regular file that this process may execute.
pub fn is_program(path: &Path) -> bool {
    path.is_file() && permissions::may_execute(path)
}

/// Makes `link` a symbolic link to `target`. It fails if `link` exists.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    symlink(target, link)
}
