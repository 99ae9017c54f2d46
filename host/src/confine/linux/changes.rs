//! Makes, moves, removes and alters files in a caller's place.

use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{self, Access, AtFlags, CWD, FileType, Gid, OFlags, RenameFlags, Timespec, Timestamps, Uid};
use rustix::io::Errno;

use super::open::{plain_mode, reopen};
use super::resolve::{Found, Last, Target};
use super::{Caller, Outcome, Reply, Supervisor};
use crate::confine::{Lack, places};

/// How a call names a file.
#[derive(Clone, Copy)]
enum Named {
    /// By the path in this argument.
    Path(usize),
    /// By the folder in this argument and the path in the next.
    At(usize),
    /// By the descriptor in the first argument.
    Descriptor,
}

/// A change to a file that exists.
enum Alteration {
    Mode(i32),
    Owner(i32, i32),
    Times(Timestamps),
    Length(u64),
}

impl Supervisor<'_> {
    pub(super) fn change_call(&mut self, caller: &Caller) -> Option<Outcome> {
        use Alteration::{Length, Mode, Owner};
        use Named::{At, Descriptor, Path};
        let int = |index| caller.int(index);
        let changed = match caller.number {
            libc::SYS_mkdirat => self.make_folder(caller, At(0), int(2)),
            libc::SYS_mknodat => self.make_node(caller, At(0), int(2)),
            libc::SYS_unlinkat => self.remove(caller, At(0), int(2)),
            libc::SYS_renameat => self.rename(caller, At(0), At(2), 0),
            libc::SYS_renameat2 => self.rename(caller, At(0), At(2), int(4)),
            libc::SYS_linkat => self.link(caller, At(0), At(2), int(4)),
            libc::SYS_symlinkat => self.symlink(caller, At(1)),
            libc::SYS_truncate => self.alter(caller, Path(0), 0, Length(caller.arguments[1])),
            libc::SYS_fchmod => self.alter(caller, Descriptor, 0, Mode(int(1))),
            libc::SYS_fchmodat => self.alter(caller, At(0), 0, Mode(int(2))),
            libc::SYS_fchmodat2 => self.alter(caller, At(0), int(3), Mode(int(2))),
            libc::SYS_fchown => self.alter(caller, Descriptor, 0, Owner(int(1), int(2))),
            libc::SYS_fchownat => self.alter(caller, At(0), int(4), Owner(int(2), int(3))),
            libc::SYS_utimensat => {
                let named = if caller.arguments[1] == 0 { Descriptor } else { At(0) };
                times(caller, 2, Some(1)).and_then(|times| self.alter(caller, named, int(3), times))
            }
            _ => self.older_change_call(caller)?,
        };
        Some(changed.map(|()| Reply::Done))
    }

    #[cfg(target_arch = "x86_64")]
    fn older_change_call(&mut self, caller: &Caller) -> Option<Outcome<()>> {
        use Alteration::{Mode, Owner};
        use Named::{At, Path};
        let int = |index| caller.int(index);
        Some(match caller.number {
            libc::SYS_mkdir => self.make_folder(caller, Path(0), int(1)),
            libc::SYS_mknod => self.make_node(caller, Path(0), int(1)),
            libc::SYS_unlink => self.remove(caller, Path(0), 0),
            libc::SYS_rmdir => self.remove(caller, Path(0), libc::AT_REMOVEDIR),
            libc::SYS_rename => self.rename(caller, Path(0), Path(1), 0),
            libc::SYS_link => self.link(caller, Path(0), Path(1), 0),
            libc::SYS_symlink => self.symlink(caller, Path(1)),
            libc::SYS_chmod => self.alter(caller, Path(0), 0, Mode(int(1))),
            libc::SYS_chown => self.alter(caller, Path(0), 0, Owner(int(1), int(2))),
            libc::SYS_lchown => self.alter(caller, Path(0), AT_SYMLINK_NOFOLLOW, Owner(int(1), int(2))),
            libc::SYS_utime => times(caller, 1, None).and_then(|times| self.alter(caller, Path(0), 0, times)),
            libc::SYS_utimes => times(caller, 1, Some(1000)).and_then(|times| self.alter(caller, Path(0), 0, times)),
            libc::SYS_futimesat => times(caller, 2, Some(1000)).and_then(|times| self.alter(caller, At(0), 0, times)),
            _ => return None,
        })
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn older_change_call(&mut self, _caller: &Caller) -> Option<Outcome<()>> {
        None
    }

    /// `flags` are those of the `*at` calls.
    fn target(&self, caller: &Caller, named: Named, flags: i32) -> Outcome<Target> {
        let (folder, path) = match named {
            Named::Path(index) => (AT_FDCWD, caller.path(index)?),
            Named::At(index) => (caller.int(index), caller.path(index + 1)?),
            Named::Descriptor => return self.resolve_descriptor(caller, caller.int(0)),
        };
        if path.as_os_str().is_empty() && flags & AT_EMPTY_PATH != 0 {
            return self.resolve_descriptor(caller, folder);
        }
        self.resolve(
            caller,
            folder,
            &path,
            if flags & AT_SYMLINK_NOFOLLOW != 0 { Last::Itself } else { Last::Followed },
        )
    }

    /// A name that is to be removed or moved. `.` and `..` are none, though they lead to one.
    fn old_entry(&self, caller: &Caller, named: Named) -> Outcome<Target> {
        let (Named::Path(index) | Named::At(index)) = named else { return Err(Errno::INVAL.into()) };
        let path = caller.path(if let Named::At(_) = named { index + 1 } else { index })?;
        let written = path.to_string_lossy();
        if matches!(written.trim_end_matches('/').rsplit('/').next(), Some("." | "..")) {
            return Err(Errno::INVAL.into());
        }
        let target = self.target(caller, named, AT_SYMLINK_NOFOLLOW)?;
        target.existing()?;
        Ok(target)
    }

    fn new_entry(&self, caller: &Caller, named: Named) -> Outcome<Target> {
        let target = self.target(caller, named, AT_SYMLINK_NOFOLLOW)?;
        match target.found {
            Ok(_) => Err(Errno::EXIST.into()),
            Err(Errno::NOENT) => Ok(target),
            Err(error) => Err(error.into()),
        }
    }

    /// The folder and name at which to make a change that the policy has `checked`, or `None` if it is only listed.
    pub(super) fn enter<'t>(
        &mut self,
        verb: &str,
        target: &'t Target,
        checked: Result<(), Lack>,
    ) -> Outcome<Option<(OwnedFd, &'t Path)>> {
        if checked.is_ok() && self.only_rehearses(verb, target) {
            return Ok(None);
        }
        let (folder, name) = target.entry()?;
        if let Err(lack) = checked {
            // What the folder's own mode forbids would have failed natively too.
            fs::accessat(&folder, ".", Access::WRITE_OK, AtFlags::EACCESS)?;
            return Err(lack.into());
        }
        Ok(Some((folder, name)))
    }

    /// Whether this change is only listed, because the run is not live.
    pub(super) fn only_rehearses(&mut self, verb: &str, target: &Target) -> bool {
        let (path, policy) = (&target.path, self.policy);
        let is_temporary = policy.temporary_folders.iter().any(|folder| path.starts_with(folder))
            && !path.starts_with(&policy.home)
            && !path.starts_with(&policy.root);
        let is_rehearsed = !policy.is_live && !is_temporary && !target.is_anonymous();
        if is_rehearsed {
            self.rehearse(format!("{verb} {}", path.display()));
        }
        is_rehearsed
    }

    fn make_folder(&mut self, caller: &Caller, named: Named, mode: i32) -> Outcome<()> {
        let target = self.new_entry(caller, named)?;
        if let Some((folder, name)) = self.enter("make", &target, self.policy.admit_new_folder(target.names()))? {
            caller.with_umask(|| fs::mkdirat(folder, name, plain_mode(mode)))?;
        }
        Ok(())
    }

    fn make_node(&mut self, caller: &Caller, named: Named, mode: i32) -> Outcome<()> {
        let kind = match mode as u32 & libc::S_IFMT {
            0 | libc::S_IFREG => FileType::RegularFile,
            libc::S_IFIFO => FileType::Fifo,
            _ => return Err(Errno::PERM.into()),
        };
        let target = self.new_entry(caller, named)?;
        if let Some((folder, name)) = self.enter("make", &target, self.policy.check_write(target.names()))? {
            caller.with_umask(|| fs::mknodat(folder, name, kind, plain_mode(mode), 0))?;
        }
        Ok(())
    }

    fn remove(&mut self, caller: &Caller, named: Named, flags: i32) -> Outcome<()> {
        let target = self.old_entry(caller, named)?;
        // git tries to remove each folder above a file that it has removed.
        let is_full = || target.path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        if flags & libc::AT_REMOVEDIR != 0 && target.existing()?.kind() == FileType::Directory && is_full() {
            return Err(Errno::NOTEMPTY.into());
        }
        if let Some((folder, name)) = self.enter("remove", &target, self.policy.check_write(target.names()))? {
            fs::unlinkat(folder, name, AtFlags::from_bits_retain(flags as u32))?;
        }
        Ok(())
    }

    fn symlink(&mut self, caller: &Caller, named: Named) -> Outcome<()> {
        let (text, target) = (caller.path(0)?, self.new_entry(caller, named)?);
        if let Some((folder, name)) = self.enter("link", &target, self.policy.check_move(target.names(), false))? {
            fs::symlinkat(text, folder, name)?;
        }
        Ok(())
    }

    fn link(&mut self, caller: &Caller, from: Named, to: Named, flags: i32) -> Outcome<()> {
        let follows = if flags & AT_SYMLINK_FOLLOW != 0 { 0 } else { AT_SYMLINK_NOFOLLOW };
        let (from, to) = (self.target(caller, from, flags & AT_EMPTY_PATH | follows)?, self.new_entry(caller, to)?);
        let found = from.existing()?;
        // Under its new name the file could be read and written.
        let checked = self.policy.check_read(from.names()).and_then(|()| self.check_move(&from, found, &to));
        if let Some((folder, name)) = self.enter("link", &to, checked)? {
            fs::linkat(CWD, found.own_path(), folder, name, AtFlags::SYMLINK_FOLLOW)?;
            self.linked.insert(found.id());
        }
        Ok(())
    }

    fn rename(&mut self, caller: &Caller, from: Named, to: Named, flags: i32) -> Outcome<()> {
        let flags = RenameFlags::from_bits_retain(flags as u32);
        let (from, to) = (self.old_entry(caller, from)?, self.target(caller, to, AT_SYMLINK_NOFOLLOW)?);
        let found = from.existing()?;
        if flags.contains(RenameFlags::WHITEOUT) {
            return Err(Errno::INVAL.into());
        }
        if to.names_folder && found.kind() != FileType::Directory {
            return Err(Errno::NOTDIR.into());
        }
        let mut checked = self.check_move(&from, found, &to);
        if flags.contains(RenameFlags::EXCHANGE) {
            checked = checked.and(self.check_move(&to, to.existing()?, &from));
        }
        if let Some((to_folder, to_name)) = self.enter("write", &to, checked)? {
            // A dry run must not carry a file of the user's off into a temporary folder.
            if let Some((from_folder, from_name)) = self.enter("remove", &from, Ok(()))? {
                fs::renameat_with(from_folder, from_name, to_folder, to_name, flags)?;
            }
        }
        Ok(())
    }

    /// For `found`, which is to be known by the name `to`.
    fn check_move(&self, from: &Target, found: &Found, to: &Target) -> Result<(), Lack> {
        let (is_file, home) = (found.kind() == FileType::RegularFile, &self.policy.home);
        self.policy.check_move(from.names(), is_file)?;
        self.policy.check_move(to.names(), is_file)?;
        self.check_links(from, found)?;
        let joins_packages = places::holds_packages(&to.path, home) && !places::holds_packages(&from.path, home);
        if found.kind() == FileType::Directory && joins_packages && has_hard_links(&from.path) {
            return Err(Lack::Protected(from.path.clone()));
        }
        Ok(())
    }

    fn alter(&mut self, caller: &Caller, named: Named, flags: i32, alteration: Alteration) -> Outcome<()> {
        let target = self.target(caller, named, flags)?;
        let found = target.existing()?;
        // `touch /dev/null` and its like are harmless to skip.
        if found.kind() == FileType::CharacterDevice {
            return Ok(());
        }
        if !target.is_anonymous() {
            self.check_content_change(&target, found)?;
        }
        if self.only_rehearses("change", &target) {
            return Ok(());
        }
        match alteration {
            Alteration::Mode(_) if found.kind() == FileType::Symlink => Err(Errno::OPNOTSUPP),
            Alteration::Mode(mode) => fs::chmod(found.own_path(), plain_mode(mode)),
            Alteration::Owner(user, group) => {
                let user = (user != -1).then(|| Uid::from_raw(user as u32));
                let group = (group != -1).then(|| Gid::from_raw(group as u32));
                fs::chownat(&found.handle, "", user, group, AtFlags::EMPTY_PATH)
            }
            Alteration::Times(times) => fs::utimensat(&found.handle, "", &times, AtFlags::EMPTY_PATH),
            Alteration::Length(length) => {
                fs::ftruncate(reopen(&found.handle, OFlags::WRONLY | OFlags::NONBLOCK)?, length)
            }
        }?;
        Ok(())
    }
}

/// The two times that an argument points to: each is seconds and, if it has a `unit`, a number of those nanoseconds.
fn times(caller: &Caller, index: usize, unit: Option<i64>) -> Outcome<Alteration> {
    let now = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW };
    let [last_access, last_modification] = match (caller.arguments[index], unit) {
        (0, _) => [now, now],
        (address, _) => {
            let bytes = caller.read(address, if unit.is_some() { 32 } else { 16 })?;
            let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&number| i64::from_ne_bytes(number)).collect();
            [0, 1].map(|which| match unit {
                Some(unit) => {
                    Timespec { tv_sec: numbers[2 * which], tv_nsec: numbers[2 * which + 1].saturating_mul(unit) }
                }
                None => Timespec { tv_sec: numbers[which], tv_nsec: 0 },
            })
        }
    };
    Ok(Alteration::Times(Timestamps { last_access, last_modification }))
}

/// Whether any file below a folder has a second name. What cannot be read may have.
fn has_hard_links(folder: &Path) -> bool {
    let mut pending = vec![folder.to_path_buf()];
    while let Some(folder) = pending.pop() {
        let Ok(entries) = folder.read_dir() else { return true };
        for entry in entries.flatten() {
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => pending.push(entry.path()),
                Ok(metadata) if metadata.nlink() == 1 => {}
                _ => return true,
            }
        }
    }
    false
}
