//! Starts a confined program, and passes each of its supervised calls to the [`Broker`].

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, Command};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::broker::Broker;
use super::groups::Groups;
use super::listener::{Listener, Response};
use super::outcome::{Fault, Outcome};
use super::requester::Requester;
use super::{fence, filter};
use crate::confine::lack::Lack;
use crate::confine::policy::Confinement;
use crate::confine::record::{Observed, Usage};

pub const REPORTS_REFUSALS: bool = true;

/// Answers the calls of one program and its descendants. Dropping it kills them.
pub struct Supervisor<'a> {
    broker: Broker<'a>,
    /// `None` once every process has ended.
    listener: Option<Listener>,
}

impl<'a> Supervisor<'a> {
    /// `connect` sets the command's streams.
    pub fn spawn(
        mut command: Command,
        policy: &'a Confinement,
        connect: impl Fn(&mut Command),
    ) -> Result<(Child, Self)> {
        connect(&mut command);
        // A process that loses its parent must stay our descendant, or Yama would keep us from reading its calls.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let (mut child, listener) = fence::spawn(command, policy)?;
        match Groups::led_by(Pid::from_child(&child)) {
            Ok(groups) => {
                Ok((child, Self { broker: Broker::new(policy, groups), listener: Some(Listener::new(listener)) }))
            }
            Err(error) => {
                child.kill().and_then(|()| child.wait())?;
                Err(error.into())
            }
        }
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
        let Some(requester) = self.listener.as_ref().and_then(Listener::receive) else { return };
        let reply = self.decide(&requester).unwrap_or_else(|fault| match fault {
            Fault::Error(error) => Response::Error(error),
            Fault::Refused(lack) => self.broker.refuse(lack, &requester),
        });
        if let Some(listener) = &self.listener {
            listener.answer(&requester, reply);
        }
    }

    /// Call this only once the program itself has been waited for.
    pub fn has_processes(&mut self) -> bool {
        self.broker.groups.reap();
        self.listener.as_ref().is_some_and(Listener::has_requesters)
    }

    pub fn usage(&self) -> Usage {
        self.broker.groups.survey()
    }

    pub fn take_record(&mut self) -> Observed {
        std::mem::take(&mut self.broker.record)
    }

    fn decide(&mut self, requester: &Requester) -> Outcome {
        let handlers = [Broker::open_call, Broker::change_call, Broker::socket_call, Broker::process_call];
        let answered = handlers.iter().find_map(|handler| handler(&mut self.broker, requester));
        answered.unwrap_or_else(|| Err(Lack::Forbidden(filter::forbidden_name(requester.number).into()).into()))
    }
}

impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        let listener = self.listener.take();
        self.broker.groups.end(|| listener.as_ref().is_some_and(Listener::has_requesters));
    }
}

pub fn exit_sign(child: &Child) -> Option<OwnedFd> {
    pidfd_open(Pid::from_child(child), PidfdFlags::empty()).ok()
}
