//! Makes, moves, removes and alters files in a requester's place.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{self, AtFlags, CWD, FileType, Gid, Mode, OFlags, RenameFlags, Timespec, Timestamps, Uid};
use rustix::io::Errno;

use super::broker::{Broker, plain_mode};
use super::listener::Response;
use super::outcome::Outcome;
use super::requester::Requester;
use super::resolve::Last;
use super::target::{Found, NameInFolder, Target, kind_by_mode};
use crate::confine::checks::Kind;
use crate::confine::lack::Lack;
use crate::confine::places;
use crate::model::paths::Tail;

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

impl Named {
    /// The descriptor at which the path starts, and the path.
    fn read(self, requester: &Requester) -> Result<(i32, PathBuf), Errno> {
        Ok(match self {
            Self::Path(index) => (AT_FDCWD, requester.path(index)?),
            Self::At(index) => (requester.int(index), requester.path(index + 1)?),
            Self::Descriptor => (requester.int(0), PathBuf::new()),
        })
    }
}

/// The finest part of the times that a call takes. The older calls exist only on some processors.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
enum Precision {
    Second,
    Microsecond,
    Nanosecond,
}

/// A change to a file that exists.
enum Alteration {
    Mode(i32),
    Owner(i32, i32),
    Times(Timestamps),
    Length(u64),
}

impl Broker<'_> {
    pub(super) fn change_call(&mut self, requester: &Requester) -> Option<Outcome> {
        use Alteration::{Length, Mode, Owner};
        use Named::{At, Descriptor, Path};
        let int = |index| requester.int(index);
        let changed = match requester.number {
            libc::SYS_mkdirat => self.make_folder(requester, At(0), int(2)),
            libc::SYS_mknodat => self.make_node(requester, At(0), int(2)),
            libc::SYS_unlinkat => self.remove(requester, At(0), int(2)),
            libc::SYS_renameat => self.rename(requester, At(0), At(2), 0),
            libc::SYS_renameat2 => self.rename(requester, At(0), At(2), int(4)),
            libc::SYS_linkat => self.link(requester, At(0), At(2), int(4)),
            libc::SYS_symlinkat => self.symlink(requester, At(1)),
            libc::SYS_truncate => self.alter(requester, Path(0), 0, Length(requester.arguments[1])),
            libc::SYS_fchmod => self.alter(requester, Descriptor, 0, Mode(int(1))),
            libc::SYS_fchmodat => self.alter(requester, At(0), 0, Mode(int(2))),
            libc::SYS_fchmodat2 => self.alter(requester, At(0), int(3), Mode(int(2))),
            libc::SYS_fchown => self.alter(requester, Descriptor, 0, Owner(int(1), int(2))),
            libc::SYS_fchownat => self.alter(requester, At(0), int(4), Owner(int(2), int(3))),
            libc::SYS_utimensat => {
                let named = if requester.arguments[1] == 0 { Descriptor } else { At(0) };
                times(requester, 2, Precision::Nanosecond).and_then(|times| self.alter(requester, named, int(3), times))
            }
            _ => self.older_change_call(requester)?,
        };
        Some(changed.map(|()| Response::Done))
    }

    #[cfg(target_arch = "x86_64")]
    fn older_change_call(&mut self, requester: &Requester) -> Option<Outcome<()>> {
        use Alteration::{Mode, Owner};
        use Named::{At, Path};
        let int = |index| requester.int(index);
        Some(match requester.number {
            libc::SYS_mkdir => self.make_folder(requester, Path(0), int(1)),
            libc::SYS_mknod => self.make_node(requester, Path(0), int(1)),
            libc::SYS_unlink => self.remove(requester, Path(0), 0),
            libc::SYS_rmdir => self.remove(requester, Path(0), libc::AT_REMOVEDIR),
            libc::SYS_rename => self.rename(requester, Path(0), Path(1), 0),
            libc::SYS_link => self.link(requester, Path(0), Path(1), 0),
            libc::SYS_symlink => self.symlink(requester, Path(1)),
            libc::SYS_chmod => self.alter(requester, Path(0), 0, Mode(int(1))),
            libc::SYS_chown => self.alter(requester, Path(0), 0, Owner(int(1), int(2))),
            libc::SYS_lchown => self.alter(requester, Path(0), AT_SYMLINK_NOFOLLOW, Owner(int(1), int(2))),
            libc::SYS_utime => {
                times(requester, 1, Precision::Second).and_then(|times| self.alter(requester, Path(0), 0, times))
            }
            libc::SYS_utimes => {
                times(requester, 1, Precision::Microsecond).and_then(|times| self.alter(requester, Path(0), 0, times))
            }
            libc::SYS_futimesat => {
                times(requester, 2, Precision::Microsecond).and_then(|times| self.alter(requester, At(0), 0, times))
            }
            _ => return None,
        })
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn older_change_call(&mut self, _requester: &Requester) -> Option<Outcome<()>> {
        None
    }

    /// `flags` are those of the `*at` calls.
    fn target(&self, requester: &Requester, named: Named, flags: i32) -> Outcome<Target> {
        let (descriptor, path) = named.read(requester)?;
        if matches!(named, Named::Descriptor) || path.as_os_str().is_empty() && flags & AT_EMPTY_PATH != 0 {
            return self.resolve_descriptor(requester, descriptor);
        }
        let last = if flags & AT_SYMLINK_NOFOLLOW != 0 { Last::Itself } else { Last::Followed };
        self.resolve(requester, descriptor, &path, last)
    }

    fn entry(&self, requester: &Requester, named: Named) -> Outcome<Target> {
        let (folder, path) = named.read(requester)?;
        self.resolve(requester, folder, &path, Last::Entry)
    }

    /// A name that is to be removed or moved.
    fn old_entry(&self, requester: &Requester, named: Named) -> Outcome<Target> {
        let target = self.entry(requester, named)?;
        let is_folder = target.existing()?.is_folder();
        match target.tail {
            Tail::Dots => Err(Errno::INVAL.into()),
            Tail::Slash if !is_folder => Err(Errno::NOTDIR.into()),
            _ => Ok(target),
        }
    }

    /// A name that is to be made, for a file of this `kind`.
    fn new_entry(&self, requester: &Requester, named: Named, kind: FileType) -> Outcome<Target> {
        let target = self.entry(requester, named)?;
        let fits = target.tail == Tail::Name || target.tail == Tail::Slash && kind == FileType::Directory;
        match target.found {
            Ok(_) => Err(Errno::EXIST.into()),
            Err(Errno::NOENT) if fits => Ok(target),
            Err(error) => Err(error.into()),
        }
    }

    fn make_folder(&mut self, requester: &Requester, named: Named, mode: i32) -> Outcome<()> {
        let target = self.new_entry(requester, named, FileType::Directory)?;
        let checked = self.policy.admit_new_folder(target.names());
        if let Some(NameInFolder { folder, name }) = self.enter("make", &target, checked)? {
            requester.with_umask(|| fs::mkdirat(folder, name, Mode::from_raw_mode(mode as u32)))?;
        }
        Ok(())
    }

    fn make_node(&mut self, requester: &Requester, named: Named, mode: i32) -> Outcome<()> {
        let kind = match mode as u32 & libc::S_IFMT {
            0 | libc::S_IFREG => FileType::RegularFile,
            libc::S_IFIFO => FileType::Fifo,
            _ => return Err(Errno::PERM.into()),
        };
        let (target, mode) = (self.new_entry(requester, named, kind)?, plain_mode(mode)?);
        let checked = self.policy.check_write_as(target.names(), kind_by_mode(mode.bits()));
        if let Some(NameInFolder { folder, name }) = self.enter("make", &target, checked)? {
            requester.with_umask(|| fs::mknodat(folder, name, kind, mode, 0))?;
        }
        Ok(())
    }

    fn remove(&mut self, requester: &Requester, named: Named, flags: i32) -> Outcome<()> {
        let target = self.old_entry(requester, named)?;
        // git tries to remove each folder above a file that it has removed.
        let is_full = || target.path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        if flags & libc::AT_REMOVEDIR != 0 && target.existing()?.is_folder() && is_full() {
            return Err(Errno::NOTEMPTY.into());
        }
        if let Some(NameInFolder { folder, name }) =
            self.enter("remove", &target, self.policy.check_write(target.names()))?
        {
            fs::unlinkat(folder, name, AtFlags::from_bits_retain(flags as u32))?;
        }
        Ok(())
    }

    fn symlink(&mut self, requester: &Requester, named: Named) -> Outcome<()> {
        let (text, target) = (requester.path(0)?, self.new_entry(requester, named, FileType::Symlink)?);
        let checked = self.policy.check_name_change(target.names(), Kind::Other);
        if let Some(NameInFolder { folder, name }) = self.enter("link", &target, checked)? {
            fs::symlinkat(text, folder, name)?;
        }
        Ok(())
    }

    fn link(&mut self, requester: &Requester, from: Named, to: Named, flags: i32) -> Outcome<()> {
        let follows = if flags & AT_SYMLINK_FOLLOW != 0 { 0 } else { AT_SYMLINK_NOFOLLOW };
        let from = self.target(requester, from, flags & AT_EMPTY_PATH | follows)?;
        let found = from.existing()?;
        let to = self.new_entry(requester, to, found.kind())?;
        // Under its new name the file could be read and written.
        let checked = self.policy.check_read(from.names()).and_then(|()| self.check_move(&from, found, &to));
        if let Some(NameInFolder { folder, name }) = self.enter("link", &to, checked)? {
            fs::linkat(CWD, found.own_path(), folder, name, AtFlags::SYMLINK_FOLLOW)?;
            self.linked.insert(found.id());
        }
        Ok(())
    }

    fn rename(&mut self, requester: &Requester, from: Named, to: Named, flags: i32) -> Outcome<()> {
        let flags = RenameFlags::from_bits_retain(flags as u32);
        let (from, to) = (self.old_entry(requester, from)?, self.entry(requester, to)?);
        let found = from.existing()?;
        if flags.contains(RenameFlags::WHITEOUT) {
            return Err(Errno::INVAL.into());
        }
        // `mv a folder` tries to take the folder's name first, and that is no refusal.
        if flags.contains(RenameFlags::NOREPLACE) && to.found.is_ok() {
            return Err(Errno::EXIST.into());
        }
        if to.tail == Tail::Dots {
            return Err(to.existing().err().unwrap_or(Errno::BUSY).into());
        }
        if to.tail == Tail::Slash && !found.is_folder() {
            return Err(Errno::NOTDIR.into());
        }
        let mut checked = self.check_move(&from, found, &to);
        if flags.contains(RenameFlags::EXCHANGE) {
            checked = checked.and(self.check_move(&to, to.existing()?, &from));
        }
        if let Some(new) = self.enter("write", &to, checked)? {
            // A dry run must not carry a file of the user's off into a temporary folder.
            if let Some(old) = self.enter("remove", &from, Ok(()))? {
                fs::renameat_with(old.folder, old.name, new.folder, new.name, flags)?;
            }
        }
        Ok(())
    }

    /// For `found`, which is to be known by the name `to`.
    fn check_move(&self, from: &Target, found: &Found, to: &Target) -> Result<(), Lack> {
        let home = &self.policy.home;
        self.policy.check_move(from.names(), to.names(), found.policy_kind())?;
        self.check_links(from, found)?;
        let joins_packages = places::holds_packages(&to.path, home) && !places::holds_packages(&from.path, home);
        if found.is_folder() && joins_packages && has_hard_links(&from.path) {
            return Err(Lack::Protected(from.path.clone()));
        }
        Ok(())
    }

    fn alter(&mut self, requester: &Requester, named: Named, flags: i32, alteration: Alteration) -> Outcome<()> {
        let target = self.target(requester, named, flags)?;
        let found = target.existing()?;
        // `touch /dev/null` and its like are harmless to skip.
        if found.kind() == FileType::CharacterDevice {
            return Ok(());
        }
        let kind = match alteration {
            Alteration::Mode(mode) if !found.is_folder() => kind_by_mode(plain_mode(mode)?.bits()),
            _ => Kind::File,
        };
        if !target.is_anonymous() {
            self.check_content_change(&target, found, kind)?;
        }
        if self.only_rehearses("change", &target) {
            return Ok(());
        }
        match alteration {
            Alteration::Mode(_) if found.kind() == FileType::Symlink => Err(Errno::OPNOTSUPP),
            Alteration::Mode(mode) => fs::chmod(found.own_path(), Mode::from_raw_mode(mode as u32)),
            Alteration::Owner(user, group) => {
                let user = (user != -1).then(|| Uid::from_raw(user as u32));
                let group = (group != -1).then(|| Gid::from_raw(group as u32));
                fs::chownat(&found.handle, "", user, group, AtFlags::EMPTY_PATH)
            }
            Alteration::Times(times) => fs::utimensat(&found.handle, "", &times, AtFlags::EMPTY_PATH),
            Alteration::Length(length) => fs::ftruncate(found.open(OFlags::WRONLY | OFlags::NONBLOCK)?, length),
        }?;
        Ok(())
    }
}

/// The times of access and of change that an argument points to.
fn times(requester: &Requester, index: usize, precision: Precision) -> Outcome<Alteration> {
    let address = requester.arguments[index];
    let number = |position: u64| {
        let bytes = requester.read(address.wrapping_add(8 * position), 8)?;
        bytes.try_into().map(i64::from_ne_bytes).or(Err(Errno::FAULT))
    };
    let time = |which: u64| -> Result<Timespec, Errno> {
        let (tv_sec, tv_nsec) = match precision {
            _ if address == 0 => (0, fs::UTIME_NOW),
            Precision::Second => (number(which)?, 0),
            Precision::Microsecond => (number(2 * which)?, number(2 * which + 1)?.saturating_mul(1000)),
            Precision::Nanosecond => (number(2 * which)?, number(2 * which + 1)?),
        };
        Ok(Timespec { tv_sec, tv_nsec })
    };
    Ok(Alteration::Times(Timestamps { last_access: time(0)?, last_modification: time(1)? }))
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
