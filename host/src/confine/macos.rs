//! Confinement on macOS, by Seatbelt. The kernel decides by itself, and tells us of no refusal.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use anyhow::{Context, Result};
use rustix::event::PollFlags;
use rustix::process::{Pid, test_kill_process_group};

use super::policy::Confinement;
use super::record::{Observed, Usage};
use super::seatbelt::Profile;

pub const REPORTS_REFUSALS: bool = false;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// Knows a program only by its process group, which the profile keeps it from leaving.
pub struct Supervisor<'a> {
    group: Pid,
    _policy: &'a Confinement,
}

impl<'a> Supervisor<'a> {
    /// `connect` sets the command's streams.
    pub fn spawn(command: Command, policy: &'a Confinement, connect: impl Fn(&mut Command)) -> Result<(Child, Self)> {
        let mut confined = Command::new(SANDBOX_EXEC);
        confined.arg("-p").arg(Profile::of(policy).to_string()).arg(command.get_program()).args(command.get_args());
        confined.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        if let Some(folder) = command.get_current_dir() {
            confined.current_dir(folder);
        }
        connect(&mut confined);
        let child =
            confined.process_group(0).spawn().context("this machine cannot confine programs: no sandbox-exec")?;
        let group = Pid::from_child(&child);
        Ok((child, Self { group, _policy: policy }))
    }

    pub fn requests(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn serve(&mut self, _events: PollFlags) {}

    pub fn has_processes(&mut self) -> bool {
        test_kill_process_group(self.group).is_ok()
    }

    pub fn usage(&self) -> Usage {
        Usage::default()
    }

    pub fn take_record(&mut self) -> Observed {
        Observed::default()
    }
}

pub fn exit_sign(_child: &Child) -> Option<OwnedFd> {
    None
}
