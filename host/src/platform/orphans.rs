//! Finds what a program has started, even in a session of its own. Only Linux can.

use std::fs;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

/// Makes this process the parent of whatever loses its own from now on, and kills all of that when dropped. No
/// other program may be running meanwhile.
pub struct Orphans {
    earlier: Vec<Pid>,
}

impl Orphans {
    pub fn adopt() -> Self {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Self { earlier: children() }
    }

    pub fn spare(self) {
        std::mem::forget(self);
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        // As each one ends, its children become ours.
        while let Some(child) = children().into_iter().find(|child| !self.earlier.contains(child)) {
            if end(child).is_err() {
                self.earlier.push(child);
            }
        }
    }
}

/// Only a child can be waited for. A `/proc` of another namespace lists numbers that are strangers' here.
fn end(child: Pid) -> rustix::io::Result<()> {
    if waitpid(Some(child), WaitOptions::NOHANG)?.is_none() {
        kill_process(child, Signal::KILL)?;
        waitpid(Some(child), WaitOptions::empty())?;
    }
    Ok(())
}

/// Those of the first thread, which gets all orphans.
fn children() -> Vec<Pid> {
    let listed = fs::read_to_string(format!("/proc/self/task/{}/children", std::process::id())).unwrap_or_default();
    listed.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}
