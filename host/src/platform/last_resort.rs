//! The reply of a call that cannot finish. Left alone, an abort or the agent's own timeout would let the action run.
//!
//! A signal does this and not a watchdog thread, which every call would pay for.

use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU8};
use std::time::Duration;

use libc::c_int;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use crate::model::Reply;

/// The most programs that run at once.
pub const MAX_RUNNING: usize = 16;
/// The signals that do not end a process or cannot be caught, and the one that a write to a closed pipe raises.
const HARMLESS: [c_int; 10] = [
    libc::SIGKILL,
    libc::SIGSTOP,
    libc::SIGTSTP,
    libc::SIGTTIN,
    libc::SIGTTOU,
    libc::SIGCONT,
    libc::SIGCHLD,
    libc::SIGURG,
    libc::SIGWINCH,
    libc::SIGPIPE,
];
/// macOS ignores its SIGIO and SIGINFO too.
const HARMLESS_HERE: &[c_int] = super::linux_or_macos(&[], &[23, 29]);
/// After these the program cannot go on from where it was.
const FAULTS: [c_int; 7] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS, libc::SIGABRT];
const LAST_SIGNAL: c_int = super::linux_or_macos(64, 31);
/// How long a reader that has stalled can keep this process once it is to end.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// Null once a reply is being given, whose exit code is then in `EXIT_CODE`.
static REPLY: AtomicPtr<Reply> = AtomicPtr::new(ptr::null_mut());
static EXIT_CODE: AtomicU8 = AtomicU8::new(0);
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// How many programs are being started, and are not in `RUNNING` yet.
static STARTING: AtomicU8 = AtomicU8::new(0);
/// What ends with this process, as `kill` takes it. A free place holds 0.
static RUNNING: [AtomicI32; MAX_RUNNING] = [const { AtomicI32::new(0) }; MAX_RUNNING];

/// Gives `reply` if this process crashes, is told to end, or is still running after `time`.
pub fn arm(reply: Reply, time: Duration) {
    static HANDLERS: Once = Once::new();
    // Leaked, so that a handler never sees one freed.
    REPLY.store(Box::into_raw(Box::new(reply)), SeqCst);
    HANDLERS.call_once(handle_signals);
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
        let mut earlier = action;
        libc::sigfillset(&mut action.sa_mask);
        // The alarm can interrupt a handler that is stuck in printing.
        libc::sigdelset(&mut action.sa_mask, libc::SIGALRM);
        action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
        for signal in (1..=LAST_SIGNAL).filter(|it| !HARMLESS.contains(it) && !HARMLESS_HERE.contains(it)) {
            // A write past a file size limit must be an error, and not the end of the process. The programs that we
            // start would inherit `SIG_IGN`, but not a handler.
            let handler = if signal == libc::SIGXFSZ { carry_on } else { give_up };
            action.sa_sigaction = handler as *const () as libc::sighandler_t;
            let is_set = libc::sigaction(signal, &action, &mut earlier) == 0;
            // What the user has chosen to ignore, as with `nohup`, stays so.
            if is_set
                && earlier.sa_sigaction == libc::SIG_IGN
                && [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT].contains(&signal)
            {
                libc::sigaction(signal, &earlier, ptr::null_mut());
            }
        }
    }
}

/// Gives the real reply.
pub fn finish(reply: &Reply) -> ! {
    disarm(reply.exit_code);
    print(reply.stdout.as_bytes(), reply.stderr.as_bytes());
    exit(reply.exit_code)
}

/// For a process that is about to print its reply. A signal then prints nothing more, and ends it with `exit_code`.
pub fn disarm(exit_code: u8) {
    EXIT_CODE.store(exit_code, SeqCst);
    REPLY.store(ptr::null_mut(), SeqCst);
}

/// For a process that is about to become another program, which would inherit the alarm.
pub fn cancel_alarm() {
    // SAFETY: `alarm` touches no memory.
    unsafe { libc::alarm(0) };
}

pub fn set_alarm(time: Duration) {
    // SAFETY: `alarm` touches no memory.
    unsafe { libc::alarm(u32::try_from(time.as_secs()).unwrap_or(u32::MAX).max(1)) };
}

extern "C" fn give_up(signal: c_int) {
    let was_ending = IS_ENDING.swap(true, SeqCst);
    if !was_ending {
        set_alarm(LAST_WAIT);
    }
    let can_wait = !(FAULTS.contains(&signal) || was_ending && signal == libc::SIGALRM);
    if can_wait && STARTING.load(SeqCst) > 0 {
        return;
    }
    RUNNING.iter().for_each(|target| kill(target.load(SeqCst)));
    // SAFETY: the pointer is null or from `arm`, which never frees it.
    match unsafe { REPLY.swap(ptr::null_mut(), SeqCst).as_ref() } {
        Some(reply) => finish(reply),
        // The reply that is under way gets a moment to arrive.
        None if can_wait && signal != libc::SIGALRM => {}
        None => exit(EXIT_CODE.load(SeqCst)),
    }
}

extern "C" fn carry_on(_signal: c_int) {}

/// Allocates nothing and takes no lock. A closed stream changes nothing, since the exit code says enough.
pub fn print(stdout: &[u8], stderr: &[u8]) {
    for (stream, mut rest) in [(rustix::stdio::stdout(), stdout), (rustix::stdio::stderr(), stderr)] {
        while !rest.is_empty() {
            match rustix::io::write(stream, rest) {
                Ok(written) => rest = &rest[written..],
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&stream, PollFlags::OUT)], None),
                Err(_) => break,
            }
        }
    }
}

pub fn exit(code: u8) -> ! {
    // SAFETY: `_exit` is always safe to call. Nothing is buffered, and tearing down would only cost time.
    unsafe { libc::_exit(code.into()) }
}

/// Puts off giving up until it is dropped, so that a program which is being started can be `Doomed` first.
pub struct Starting(());

impl Starting {
    /// `None` once this process is to end.
    pub fn begin() -> Option<Self> {
        STARTING.fetch_add(1, SeqCst);
        let starting = Self(());
        (!IS_ENDING.load(SeqCst)).then_some(starting)
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        STARTING.fetch_sub(1, SeqCst);
        if IS_ENDING.load(SeqCst) {
            give_up(libc::SIGTERM);
        }
    }
}

/// A process or a process group that is killed when this is dropped, or the call gives up.
pub struct Doomed {
    target: i32,
    place: Option<&'static AtomicI32>,
}

impl Doomed {
    pub fn group_of(leader: u32) -> Self {
        Self::new(-i32::try_from(leader).unwrap_or(0))
    }

    pub(super) fn new(target: i32) -> Self {
        Self { target, place: RUNNING.iter().find(|place| place.compare_exchange(0, target, SeqCst, SeqCst).is_ok()) }
    }

    pub fn spare(mut self) {
        self.target = 0;
    }
}

impl Drop for Doomed {
    fn drop(&mut self) {
        kill(self.target);
        if let Some(place) = self.place {
            place.store(0, SeqCst);
        }
    }
}

fn kill(target: i32) {
    if target != 0 {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(target, libc::SIGKILL) };
    }
}
