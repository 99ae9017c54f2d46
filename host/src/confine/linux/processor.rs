//! Keeps a requester and the supervisor on one processor while they take turns.
//!
//! When a file is handed over, the kernel wakes each of the two while the other still runs, and so on another
//! processor. Waking that one and filling its caches costs more than all the rest of a supervised call.

use std::mem;

use libc::{cpu_set_t, pid_t};
use rustix::process::Pid;

const THIS_THREAD: pid_t = 0;

/// Gives each thread its own processors back when it is dropped. The requester must wait until then, and never sees it.
pub struct SameProcessor {
    requester: pid_t,
    requesters_set: cpu_set_t,
    our_set: cpu_set_t,
}

impl SameProcessor {
    /// `None` leaves both as they are, which is only slower.
    pub fn with(requester: Pid) -> Option<Self> {
        let requester = requester.as_raw_pid();
        let pinned = Self { requester, requesters_set: allowed_for(requester)?, our_set: allowed_for(THIS_THREAD)? };
        // SAFETY: all zeroes is the empty set, and a processor that `allowed_for` could report has a place in it.
        let only_this = unsafe {
            let mut set = mem::zeroed();
            libc::CPU_SET(usize::try_from(libc::sched_getcpu()).ok()?, &mut set);
            set
        };
        allow(THIS_THREAD, &only_this);
        allow(requester, &only_this);
        Some(pinned)
    }
}

impl Drop for SameProcessor {
    fn drop(&mut self) {
        allow(self.requester, &self.requesters_set);
        allow(THIS_THREAD, &self.our_set);
    }
}

fn allowed_for(thread: pid_t) -> Option<cpu_set_t> {
    // SAFETY: all zeroes is the empty set, and the kernel writes no more than its size.
    unsafe {
        let mut set = mem::zeroed();
        (libc::sched_getaffinity(thread, size_of::<cpu_set_t>(), &mut set) == 0).then_some(set)
    }
}

fn allow(thread: pid_t, set: &cpu_set_t) {
    // SAFETY: the kernel only reads the set.
    unsafe { libc::sched_setaffinity(thread, size_of::<cpu_set_t>(), set) };
}
