//! Stops a program at an exact system call. A timer would almost never hit the moments that matter.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::harness::{Reply, World};

/// How a stop at a system call differs from one for a signal.
const AT_CALL: i32 = libc::SIGTRAP | 0x80;

pub struct Paused(Child);

impl Paused {
    /// Runs `command` until `stops` holds for the number of a system call, which it gets on the way in and again on
    /// the way out. `None` if the command ends first.
    pub fn at(command: &mut Command, mut stops: impl FnMut(libc::c_long) -> bool) -> Option<Self> {
        // SAFETY: the closure makes one system call, and allocates nothing.
        unsafe { command.pre_exec(|| trace(libc::PTRACE_TRACEME as _, 0, 0)) };
        let paused = Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let (pid, mut signal) = (paused.0.id(), 0);
        paused.wait();
        trace(libc::PTRACE_SETOPTIONS as _, pid, libc::PTRACE_O_TRACESYSGOOD | libc::PTRACE_O_EXITKILL).unwrap();
        loop {
            trace(libc::PTRACE_SYSCALL as _, pid, signal).unwrap();
            signal = paused.wait();
            if signal == AT_CALL {
                signal = 0;
                let call = fs::read_to_string(format!("/proc/{pid}/syscall")).unwrap();
                match call.split(' ').next().unwrap().parse().unwrap() {
                    libc::SYS_exit_group => break,
                    number if stops(number) => return Some(paused),
                    _ => {}
                }
            }
        }
        paused.resume();
        None
    }

    pub fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    pub fn resume(self) -> Reply {
        trace(libc::PTRACE_DETACH as _, self.0.id(), 0).unwrap();
        self.0.wait_with_output().unwrap().into()
    }

    /// The signal of the next stop.
    fn wait(&self) -> i32 {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        unsafe { libc::waitpid(self.0.id().cast_signed(), &mut status, 0) };
        assert!(libc::WIFSTOPPED(status), "it ended with status {status:#x}");
        libc::WSTOPSIG(status)
    }
}

fn trace(request: i64, pid: u32, data: i32) -> io::Result<()> {
    // SAFETY: none of the requests that are made here takes an address.
    let result = unsafe { libc::ptrace(request as _, pid, 0usize, data as usize) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl World {
    /// An event as a stdin that needs no writer.
    pub(super) fn stdin(&self, event: &serde_json::Value) -> File {
        File::open(self.write("~/../event.json", self.payload(event))).unwrap()
    }
}
