//! Opens files in a requester's place.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{self, AtFlags, CWD, FileType, MemfdFlags, Mode, OFlags, accessat, memfd_create, openat};
use rustix::io::Errno;

use super::broker::{Broker, plain_mode};
use super::listener::Response;
use super::outcome::{Fault, Outcome, look_outside};
use super::procfs::process_in;
use super::requester::Requester;
use super::resolve::Last;
use super::target::{Found, NameInFolder, Target, kind_by_mode};
use crate::confine::checks::{Intent, Kind};
use crate::confine::lack::Lack;
use crate::confine::protection::is_kernel_view;
use crate::confine::{probes, variables};
use crate::model::paths::Tail;

/// The devices that hold nothing and reach nothing.
const HARMLESS_DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// What `ps` needs of each process. A grant of `/proc` opens these.
const PROCESS_LISTING: [&str; 5] = ["stat", "statm", "status", "cmdline", "comm"];
/// How often to look again when another program makes the same file at the same moment.
const ATTEMPTS: usize = 3;

impl Broker<'_> {
    pub(super) fn open_call(&mut self, requester: &Requester) -> Option<Outcome> {
        Some(match requester.number {
            libc::SYS_openat => self.open(requester, requester.int(0), 1, requester.int(2), requester.int(3)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.open(requester, libc::AT_FDCWD, 0, requester.int(1), requester.int(2)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_creat => self.open(
                requester,
                libc::AT_FDCWD,
                0,
                libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC,
                requester.int(1),
            ),
            _ => return None,
        })
    }

    fn open(&mut self, requester: &Requester, folder: i32, path_argument: usize, flags: i32, mode: i32) -> Outcome {
        let (path, flags) = (requester.path(path_argument)?, OFlags::from_bits_retain(flags as u32));
        // A file without a name cannot be judged. Programs then make one with a name, as many filesystems lack this.
        if flags.contains(OFlags::TMPFILE) {
            return Err(Errno::OPNOTSUPP.into());
        }
        let is_exclusive = flags.contains(OFlags::CREATE | OFlags::EXCL);
        let last = if is_exclusive || flags.contains(OFlags::NOFOLLOW) { Last::Itself } else { Last::Followed };
        for _ in 0..ATTEMPTS {
            let target = self.resolve(requester, folder, &path, last)?;
            let opened = match &target.found {
                Ok(_) if is_exclusive => return Err(Errno::EXIST.into()),
                Ok(found) => return self.open_existing(requester, &target, found, flags),
                Err(Errno::NOENT) if flags.contains(OFlags::CREATE) => self.create(requester, &target, flags, mode),
                Err(error) => return Err((*error).into()),
            };
            if is_exclusive || !matches!(opened, Err(Fault::Error(Errno::EXIST))) {
                return opened;
            }
        }
        Err(Errno::EXIST.into())
    }

    fn open_existing(&mut self, requester: &Requester, target: &Target, found: &Found, flags: OFlags) -> Outcome {
        let writes = flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::TRUNC);
        match found.kind() {
            FileType::Symlink => return Err(Errno::LOOP.into()),
            FileType::Directory if writes || flags.contains(OFlags::CREATE) => return Err(Errno::ISDIR.into()),
            FileType::Directory => {}
            _ if flags.contains(OFlags::DIRECTORY) => return Err(Errno::NOTDIR.into()),
            FileType::Socket => return Err(Errno::NXIO.into()),
            _ => {}
        }
        if target.path == Path::new("/dev/tty") && is_terminal_probe(flags) {
            return Err(Errno::NXIO.into());
        }
        let access = if writes { Intent::Write } else { Intent::Read };
        if let Err(lack) = self.check_open(target, found, access) {
            // What the file's own mode forbids would have failed natively too.
            let wanted = if writes { fs::Access::WRITE_OK } else { fs::Access::READ_OK };
            accessat(CWD, found.own_path(), wanted, AtFlags::EACCESS)?;
            return Ok(reply_with(self.empty_dotenv(requester, lack)?, flags));
        }
        if found.kind() == FileType::RegularFile {
            if writes && self.only_rehearses("write", target) {
                return Ok(reply_with(memfd_create("rehearsal", MemfdFlags::CLOEXEC)?, flags));
            }
            if variables::may_be_script(&target.path, found.stat.st_mode) {
                self.record.scripts.insert(target.path.clone());
            }
        }
        if found.kind() == FileType::Fifo && !flags.contains(OFlags::NONBLOCK) && !target.is_anonymous() {
            // This waits for the other end, which the supervisor may have yet to open.
            let fifo = Found::new(rustix::io::fcntl_dupfd_cloexec(&found.handle, 0)?)?;
            let open = move || fifo.open(flags).map_or_else(Response::Error, |file| reply_with(file, flags));
            return Ok(Response::Later(Box::new(open)));
        }
        Ok(reply_with(found.open(flags)?, flags))
    }

    /// An empty file in place of a secret that a loader would not survive being refused. Any other `lack` stands.
    fn empty_dotenv(&mut self, requester: &Requester, lack: Lack) -> Outcome<OwnedFd> {
        let is_native_hook = self.policy.own_data.is_some();
        match lack {
            Lack::Secret(path)
                if is_native_hook && probes::is_dotenv_load(&path, &self.record, &requester.program()) =>
            {
                self.record.emptied.insert(path);
                Ok(memfd_create("withheld", MemfdFlags::CLOEXEC)?)
            }
            other => Err(other.into()),
        }
    }

    fn check_open(&self, target: &Target, found: &Found, access: Intent) -> Result<(), Lack> {
        let (path, policy) = (target.path.as_path(), self.policy);
        if target.is_anonymous() || HARMLESS_DEVICES.iter().any(|device| path == Path::new(device)) {
            return Ok(());
        }
        match found.kind() {
            FileType::CharacterDevice | FileType::BlockDevice => policy.check_named(path, access),
            _ if is_kernel_view(path) && access == Intent::Read => self.check_kernel_view(path, found),
            _ if is_other_proc(found) => Err(look_outside()),
            FileType::Directory => policy.check_listing(path),
            _ if access == Intent::Write => self.check_content_change(target, found, Kind::File),
            _ => policy.check_read(target.names()).and_then(|()| self.check_links(target, found)),
        }
    }

    /// A program may read of itself, and what the kernel tells everyone of the machine.
    fn check_kernel_view(&self, path: &Path, found: &Found) -> Result<(), Lack> {
        let proc = Path::new("/proc");
        match process_in(path) {
            Some(process) if self.groups.holds(process) => Ok(()),
            Some(_) if found.kind() == FileType::Directory && path.iter().count() == 3 => {
                self.policy.check_named(proc, Intent::Read)
            }
            Some(_) if PROCESS_LISTING.iter().any(|name| path.ends_with(name)) => {
                self.policy.check_named(proc, Intent::Read)
            }
            Some(_) => Err(look_outside()),
            None if found.stat.st_mode & 0o004 != 0 && !path.ends_with("keys") => Ok(()),
            None => self.policy.check_named(path, Intent::Read),
        }
    }

    fn create(&mut self, requester: &Requester, target: &Target, flags: OFlags, mode: i32) -> Outcome {
        if target.tail != Tail::Name {
            return Err(Errno::ISDIR.into());
        }
        let mode = plain_mode(mode)?;
        let kind = kind_by_mode(mode.bits());
        let checked = self.policy.check_write_as(target.names(), kind);
        let Some(NameInFolder { folder, name }) = self.enter("write", target, checked)? else {
            return Ok(reply_with(memfd_create("rehearsal", MemfdFlags::CLOEXEC)?, flags));
        };
        let file = requester.with_umask(|| openat(folder, name, flags | OFlags::EXCL | OFlags::CLOEXEC, mode))?;
        Ok(reply_with(file, flags))
    }
}

/// Whether opening the terminal says nothing of what the hook wants: bash tries so at each start, and under most agents
/// there is no terminal to open.
fn is_terminal_probe(flags: OFlags) -> bool {
    flags.contains(OFlags::RDWR | OFlags::NONBLOCK)
        || fs::open("/dev/tty", OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).is_err()
}

/// Whether the file is in a `proc` filesystem that is mounted somewhere else, as a container may have its host's.
fn is_other_proc(found: &Found) -> bool {
    found.stat.st_size == 0 && fs::fstatfs(&found.handle).is_ok_and(|it| it.f_type == fs::PROC_SUPER_MAGIC)
}

fn reply_with(file: OwnedFd, flags: OFlags) -> Response {
    Response::File { file, close_on_exec: flags.contains(OFlags::CLOEXEC) }
}
