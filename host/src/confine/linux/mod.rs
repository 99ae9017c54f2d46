//! Confinement on Linux, with no root, namespace or helper.
//!
//! Landlock cannot say "this folder but not its `.env`", and reports no refusal. So it is only the fence: the program
//! can change no file itself, and can neither trace nor read a process outside. A seccomp filter hands each call that
//! opens or changes a file to the [`Supervisor`], which checks it and then makes the call in the program's place. It
//! never lets such a call go on, since another thread could change the path after the check.

mod caller;
mod changes;
mod fence;
mod filter;
mod groups;
mod listener;
mod open;
mod processes;
mod resolve;
mod sockets;

use std::collections::HashSet;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, Command};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use self::caller::Caller;
use self::groups::Groups;
use self::listener::{Listener, Reply};
use super::running::Usage;
use super::{Lack, Policy, Record, probes};

pub const REPORTS_REFUSALS: bool = true;

/// Further refusals and rehearsed acts of one run are not listed.
const MAX_LISTED: usize = 50;

/// A file's device and inode.
type FileId = (u64, u64);

/// Why a call does not succeed.
enum Fault {
    /// As it would have failed natively.
    Error(Errno),
    Refused(Lack),
}

impl From<Errno> for Fault {
    fn from(error: Errno) -> Self {
        Self::Error(error)
    }
}

impl From<Lack> for Fault {
    fn from(lack: Lack) -> Self {
        Self::Refused(lack)
    }
}

type Outcome<T = Reply> = Result<T, Fault>;

/// Answers the calls of one program and its descendants. Dropping it kills them.
pub struct Supervisor<'a> {
    policy: &'a Policy,
    groups: Groups,
    /// `None` once every process has ended.
    listener: Option<Listener>,
    record: Record,
    /// The files that got their second name in this run, and so are known to be no secrets.
    linked: HashSet<FileId>,
    servers: sockets::Servers,
}

impl<'a> Supervisor<'a> {
    /// `connect` sets the command's streams.
    pub fn spawn(mut command: Command, policy: &'a Policy, connect: impl Fn(&mut Command)) -> Result<(Child, Self)> {
        connect(&mut command);
        // A process that loses its parent must stay our descendant, or Yama would keep us from reading its calls.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let (mut child, listener) = fence::spawn(command, policy)?;
        let mut groups = Groups::default();
        if let Err(error) = groups.tie(Pid::from_child(&child)) {
            child.kill().and_then(|()| child.wait())?;
            return Err(error.into());
        }
        let (record, linked, servers) = Default::default();
        Ok((child, Self { policy, groups, listener: Some(Listener::new(listener)), record, linked, servers }))
    }

    /// What to poll for the next call.
    pub fn requests(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    /// Answers one call, given what polling found.
    pub fn serve(&mut self, events: PollFlags) {
        if !events.contains(PollFlags::IN) {
            self.listener = None;
        }
        let Some(caller) = self.listener.as_ref().and_then(Listener::receive) else { return };
        let reply = self.decide(&caller).unwrap_or_else(|fault| match fault {
            Fault::Error(error) => Reply::Error(error),
            Fault::Refused(lack) => self.refuse(lack, &caller),
        });
        if let Some(listener) = &self.listener {
            listener.answer(caller.id, reply);
        }
    }

    /// Call this only once the program itself has been waited for.
    pub fn has_processes(&mut self) -> bool {
        self.groups.reap();
        self.listener.as_ref().is_some_and(Listener::has_callers)
    }

    pub fn usage(&self) -> Usage {
        self.groups.usage()
    }

    pub fn take_record(&mut self) -> Record {
        std::mem::take(&mut self.record)
    }

    fn decide(&mut self, caller: &Caller) -> Outcome {
        let handlers = [Self::open_call, Self::change_call, Self::socket_call, Self::process_call];
        let answered = handlers.iter().find_map(|handler| handler(self, caller));
        answered.unwrap_or_else(|| Err(Lack::Forbidden(filter::forbidden_name(caller.number).into()).into()))
    }

    fn refuse(&mut self, lack: Lack, caller: &Caller) -> Reply {
        let error = if matches!(lack, Lack::Forbidden(_)) { Errno::PERM } else { Errno::ACCESS };
        let lacks = &mut self.record.lacks;
        let is_known = lacks.len() >= MAX_LISTED || lacks.contains(&lack) || self.policy.is_accepted(&lack);
        if !is_known && !probes::is_probe(&lack, self.policy, || caller.program()) {
            lacks.push(lack);
        }
        Reply::Error(error)
    }

    /// Lists an act of a dry run.
    fn rehearse(&mut self, act: String) {
        let rehearsed = &mut self.record.rehearsed;
        if rehearsed.len() < MAX_LISTED && !rehearsed.contains(&act) {
            rehearsed.push(act);
        }
    }
}

impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        let listener = self.listener.take();
        self.groups.end(|| listener.as_ref().is_some_and(Listener::has_callers));
    }
}

pub fn exit_sign(child: &Child) -> Option<OwnedFd> {
    pidfd_open(Pid::from_child(child), PidfdFlags::empty()).ok()
}
