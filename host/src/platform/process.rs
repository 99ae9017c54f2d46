//! This process, and the ways in which it starts others.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{env, io};

use rustix::process::{Pid, Resource, Rlimit, setrlimit};

use super::last_resort;

/// Runs this very program again, on Linux even if an upgrade has replaced its file.
pub fn this_program() -> io::Result<Command> {
    let running = PathBuf::from("/proc/self/exe");
    Ok(Command::new(if running.exists() { running } else { env::current_exe()? }))
}

/// Where this program is installed. Linux marks the name once an upgrade has put another file there.
pub fn installed_path() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or_else(|| path.clone(), PathBuf::from))
}

/// Makes the kernel end this process when it takes more time or memory, whether or not its parent is still there.
pub fn limit_this_process(time: Duration, memory_bytes: u64) {
    last_resort::set_alarm(time);
    for (resource, limit) in [(Resource::Data, memory_bytes), (Resource::Core, 0)] {
        // This fails only where the limit in force is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

pub fn parent_process() -> Option<Pid> {
    rustix::process::getppid()
}

/// The signal that ended a process.
pub enum Killed {
    /// The time that it gave [`limit_this_process`] ran out.
    ByAlarm,
    BySignal(i32),
}

impl Killed {
    pub fn of(status: ExitStatus) -> Option<Self> {
        status.signal().map(|signal| if signal == libc::SIGALRM { Self::ByAlarm } else { Self::BySignal(signal) })
    }
}

/// Starts a program that the agent neither waits for nor kills with this process's group.
pub fn start_apart(command: &mut Command) -> io::Result<()> {
    command.process_group(0).spawn().map(drop)
}

/// Replaces this process with `command`, and so returns only an error.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}
