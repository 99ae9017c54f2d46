//! The reply of a call that cannot finish. Left alone, an abort or the agent's own timeout would let the action run.
//!
//! A signal does this and not a watchdog thread, which every call would pay for.

use std::ptr;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::model::Reply;

static REPLY: AtomicPtr<Reply> = AtomicPtr::new(ptr::null_mut());
static RUNNING_GROUP: AtomicI32 = AtomicI32::new(0);

/// Gives `reply` if this process crashes, is told to end, or is still running after `time`.
pub fn arm(reply: Reply, time: Duration) {
    // Leaked, so that a handler never sees one freed.
    if REPLY.swap(Box::into_raw(Box::new(reply)), Ordering::SeqCst).is_null() {
        handle_signals();
    }
    set_alarm(time);
}

/// Wasmtime takes the faults of guests first, and hands on the rest.
fn handle_signals() {
    // For when the overflow of our own stack is the fault. Wasmtime shares one of this size, and maps none of its own.
    const STACK_BYTES: usize = 256 << 10;
    static mut STACK: [u8; STACK_BYTES] = [0; STACK_BYTES];

    // SAFETY: only the kernel uses `STACK`, all zeroes is a valid `sigaction`, and the handler makes only
    // async-signal-safe calls.
    unsafe {
        let stack = libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_BYTES };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = give_up as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigfillset(&mut action.sa_mask);
        for signal in [libc::SIGALRM, libc::SIGTERM, libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // A write past a file size limit must be an error, and not the end of the process. The programs that we start
        // would inherit `SIG_IGN`, but not a handler.
        action.sa_sigaction = carry_on as *const () as libc::sighandler_t;
        libc::sigaction(libc::SIGXFSZ, &action, ptr::null_mut());
    }
}

/// Gives the real reply, which nothing interrupts with the other.
pub fn finish(reply: &Reply) -> ! {
    REPLY.store(ptr::null_mut(), Ordering::SeqCst);
    deliver(reply)
}

/// For a process that is about to become another program, which would inherit the alarm.
pub fn cancel_alarm() {
    // SAFETY: `alarm` touches no memory.
    unsafe { libc::alarm(0) };
}

pub(super) fn set_alarm(time: Duration) {
    // SAFETY: `alarm` touches no memory.
    unsafe { libc::alarm(u32::try_from(time.as_secs()).unwrap_or(u32::MAX).max(1)) };
}

extern "C" fn give_up(_signal: libc::c_int) {
    kill_group(RUNNING_GROUP.load(Ordering::SeqCst));
    // SAFETY: the pointer is null or from `arm`, which never frees it.
    if let Some(reply) = unsafe { REPLY.load(Ordering::SeqCst).as_ref() } {
        deliver(reply);
    }
}

extern "C" fn carry_on(_signal: libc::c_int) {}

fn deliver(reply: &Reply) -> ! {
    print(reply.stdout.as_bytes(), reply.stderr.as_bytes());
    exit(reply.exit_code)
}

/// Allocates nothing and takes no lock. A closed stream changes nothing, since the exit code says enough.
pub fn print(stdout: &[u8], stderr: &[u8]) {
    for (stream, mut rest) in [(rustix::stdio::stdout(), stdout), (rustix::stdio::stderr(), stderr)] {
        while !rest.is_empty() {
            match rustix::io::write(stream, rest) {
                Ok(written) => rest = &rest[written..],
                Err(rustix::io::Errno::INTR | rustix::io::Errno::AGAIN) => {}
                Err(_) => break,
            }
        }
    }
}

pub fn exit(code: u8) -> ! {
    // SAFETY: `_exit` is always safe to call. Nothing is buffered, and tearing down would only cost time.
    unsafe { libc::_exit(code.into()) }
}

/// A program's process group, killed when this is dropped or the call gives up.
pub struct Group(i32);

impl Group {
    pub fn led_by(pid: u32) -> Self {
        let group = i32::try_from(pid).unwrap_or(0);
        RUNNING_GROUP.store(group, Ordering::SeqCst);
        Self(group)
    }

    pub fn spare(mut self) {
        self.0 = 0;
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.0);
        RUNNING_GROUP.store(0, Ordering::SeqCst);
    }
}

fn kill_group(group: i32) {
    if let Some(group) = Pid::from_raw(group) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}
