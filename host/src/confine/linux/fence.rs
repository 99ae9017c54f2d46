//! Starts a program behind Landlock and the seccomp filter, and brings the filter's listener back to this process.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use anyhow::{Context, Result, anyhow};
use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, Scope};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

use super::filter;
use super::requester::UMASK;
use crate::confine::policy::Confinement;

const CAPABILITY_VERSION: u32 = 0x2008_0522;
const CAP_DAC_OVERRIDE: u32 = 1 << 1;

pub fn spawn(mut command: Command, policy: &Confinement) -> Result<(Child, OwnedFd)> {
    let ruleset = ruleset().context("this machine cannot confine programs")?;
    let mut instructions = filter::program(policy);
    let (ours, theirs) = UnixDatagram::pair()?;
    // SAFETY: between fork and exec the closure only makes system calls. It neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || send(theirs.as_fd(), enter(ruleset.as_fd(), &mut instructions)?.as_fd()));
    }
    let own_umask = UMASK.lock();
    let spawned = command.spawn();
    drop(own_umask);
    match (spawned, receive(ours.as_fd())) {
        (Ok(child), Some(listener)) => Ok((child, listener)),
        (Err(error), Some(_)) => Err(error).context("cannot start the program"),
        (Err(error), None) => Err(explain(error)),
        (Ok(mut child), None) => {
            child.kill().and_then(|()| child.wait())?;
            Err(anyhow!("cannot supervise the program: too many files are open"))
        }
    }
}

/// The cause of an error from before the program was to start.
fn explain(error: io::Error) -> anyhow::Error {
    let missing = match error.raw_os_error() {
        Some(libc::EBUSY) => "hookcell itself runs under a seccomp listener, and the kernel allows only one",
        Some(libc::EINVAL | libc::ENOSYS) => "that takes Linux 5.19 or later, with seccomp",
        Some(libc::EPERM) => "a sandbox around hookcell forbids seccomp or Landlock",
        _ => return anyhow::Error::new(error).context("cannot start the program"),
    };
    anyhow!("this machine cannot confine programs: {missing}")
}

/// A ruleset that allows no change to any file, and on newer kernels no signal or abstract socket outside.
fn ruleset() -> Result<OwnedFd> {
    let ruleset = Ruleset::default().handle_access(AccessFs::from_write(ABI::V3))?;
    let created = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?.create()?;
    Option::from(created)
        .context("the kernel has no Landlock, or it is not in the `lsm=` list that it was started with")
}

/// Confines this process, which is the child, and returns the listener.
fn enter(ruleset: BorrowedFd, instructions: &mut [libc::sock_filter]) -> io::Result<OwnedFd> {
    let check = |result: libc::c_long| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) };
    // In a session of its own it has no terminal, and can join no process group outside.
    rustix::process::setsid()?;
    let program = libc::sock_fprog { len: instructions.len() as u16, filter: instructions.as_mut_ptr() };
    // Without WAIT_KILLABLE_RECV, a signal could restart a call that the supervisor has already made.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
        | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
        | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // Root keeps only its way past file modes, without which it could not enter a user's project.
    let kept = if rustix::process::geteuid().is_root() { CAP_DAC_OVERRIDE } else { 0 };
    let (mut header, mut sets) = ([CAPABILITY_VERSION, 0], [0u32; 6]);
    // SAFETY: each pointer is to a live value of the layout that its call expects, and the listener is a new file.
    unsafe {
        check(libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC))?;
        check(libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets))?;
        sets = [sets[0] & kept, sets[1] & kept, 0, 0, 0, 0];
        check(libc::syscall(libc::SYS_capset, &raw mut header, &raw const sets))?;
        check(libc::syscall(libc::SYS_prctl, libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
        check(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
        let listener =
            check(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program))?;
        Ok(OwnedFd::from_raw_fd(listener as i32))
    }
}

fn send(socket: BorrowedFd, file: BorrowedFd) -> io::Result<()> {
    let (mut space, files) = ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [file]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

fn receive(socket: BorrowedFd) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
    match control.drain().next()? {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    }
}
