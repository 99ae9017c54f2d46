//! The process groups of a confined program. Each of its descendants is in one, as the supervisor sees every move.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Pid, WaitOptions, test_kill_process, test_kill_process_group, waitpgid, waitpid};

use super::procfs::{labelled_number, process_in};
use crate::confine::record::Usage;

/// Each takes two of this process's descriptors.
const MAX_GROUPS: usize = 200;
/// A killed process that has not ended by now is stuck in the kernel, and runs no more of its own code.
const DYING_TIME: Duration = Duration::from_secs(1);
const F_SETSIG: libc::c_int = 10;

pub struct Groups {
    /// The program itself, whose exit code is for its `Child` to collect.
    pub program: Pid,
    leashes: Vec<Leash>,
}

/// Kills a group when it is dropped, and also if this process is killed outright: closing one end of a pipe has the
/// kernel signal the owner of the other.
struct Leash {
    group: Pid,
    ends: [OwnedFd; 2],
}

impl Leash {
    fn new(group: Pid) -> Result<Self, Errno> {
        let ends: [OwnedFd; 2] = pipe_with(PipeFlags::CLOEXEC)?.into();
        for end in &ends {
            // SAFETY: these requests take numbers.
            let is_set = unsafe {
                libc::fcntl(end.as_raw_fd(), libc::F_SETOWN, -group.as_raw_pid()) == 0
                    && libc::fcntl(end.as_raw_fd(), F_SETSIG, libc::SIGKILL) == 0
            };
            if !is_set {
                return Err(Errno::SRCH);
            }
            fcntl_setfl(end, OFlags::ASYNC)?;
        }
        Ok(Self { group, ends })
    }

    fn untie(self) {
        for end in &self.ends {
            let _ = fcntl_setfl(end, OFlags::empty());
        }
    }
}

impl Groups {
    pub fn led_by(program: Pid) -> Result<Self, Errno> {
        Ok(Self { program, leashes: vec![Leash::new(program)?] })
    }

    /// `group` need not have a member yet.
    pub fn tie(&mut self, group: Pid) -> Result<(), Errno> {
        let is_over = |other: Pid| test_kill_process_group(other).or(test_kill_process(other)).is_err();
        self.leashes.retain(|leash| !is_over(leash.group));
        if self.leashes.len() >= MAX_GROUPS {
            return Err(Errno::AGAIN);
        }
        let leash = Leash::new(group)?;
        // The group that was entered last is killed last, so a process that is on its way there is not missed.
        self.leashes.extract_if(.., |earlier| earlier.group == group).for_each(Leash::untie);
        self.leashes.push(leash);
        Ok(())
    }

    pub fn has(&self, group: Pid) -> bool {
        self.leashes.iter().any(|leash| leash.group == group)
    }

    pub fn holds(&self, process: Pid) -> bool {
        // SAFETY: this touches no memory. Unlike rustix's, it copes with the 0 that a kernel thread has.
        let group = unsafe { libc::getpgid(process.as_raw_pid()) };
        self.leashes.iter().any(|leash| leash.group.as_raw_pid() == group)
    }

    /// Waits for those of its ended processes that have become our children.
    pub fn reap(&self) {
        reap(self.leashes.iter().map(|leash| leash.group));
    }

    /// Waits for an ended process that has become our child, as `init` would. Until then it seems to be running.
    pub fn reap_orphan(&self, process: Pid) {
        if process != self.program && self.holds(process) {
            let _ = waitpid(Some(process), WaitOptions::NOHANG);
        }
    }

    /// Kills all, and waits for as long as `any_is_left`.
    pub fn end(&mut self, any_is_left: impl Fn() -> bool) {
        let groups: Vec<_> = self.leashes.drain(..).map(|leash| leash.group).collect();
        let deadline = Instant::now() + DYING_TIME;
        while any_is_left() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(200));
            reap(groups.iter().copied());
        }
    }

    /// Measures the processes that run, and clears away those that have ended.
    pub fn survey(&self) -> Usage {
        let mut usage = Usage::default();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let folder = entry.path();
            let Some(process) = process_in(&folder).filter(|&process| self.holds(process)) else { continue };
            match memory_of_process(&folder) {
                Some(bytes) => {
                    usage.processes += 1;
                    usage.memory += bytes;
                }
                None => self.reap_orphan(process),
            }
        }
        usage
    }
}

/// Given its folder in `/proc`. A process runs on after its first thread has ended, and only the others then tell.
fn memory_of_process(folder: &Path) -> Option<u64> {
    memory_of_thread(folder)
        .or_else(|| folder.join("task").read_dir().ok()?.flatten().find_map(|it| memory_of_thread(&it.path())))
}

/// `None` once it has ended. Memory that is only reserved, or that maps a file, does not count.
fn memory_of_thread(folder: &Path) -> Option<u64> {
    let status = fs::read(folder.join("status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let kibibytes = |label| labelled_number(&status, label, 10);
    Some(1024 * (kibibytes("RssAnon:")? + kibibytes("RssShmem:").unwrap_or(0) + kibibytes("VmSwap:").unwrap_or(0)))
}

fn reap(groups: impl Iterator<Item = Pid>) {
    for group in groups {
        while let Ok(Some(_)) = waitpgid(group, WaitOptions::NOHANG) {}
    }
}
