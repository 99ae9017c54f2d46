//! A process that can give its reply and its exit code, and still go on with its children.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};

use super::last_resort;

pub struct Keeper(PipeWriter);

impl Keeper {
    /// Returns in a child. This process, which the agent waits for, exits when the child gives it a code.
    ///
    /// Call it before any thread is started.
    pub fn fork() -> io::Result<Self> {
        let (mut reader, writer) = io::pipe()?;
        // SAFETY: with one thread, the child may do all that the parent could.
        match unsafe { libc::fork() } {
            ..0 => Err(io::Error::last_os_error()),
            0 => Ok(Self(writer)),
            child => {
                drop(writer);
                // The child keeps the time, and ends with this process if that is told to end.
                last_resort::cancel_alarm();
                let _child = last_resort::Doomed::new(child);
                // A child that gives no code has printed its last-resort reply, which the agent reads after any.
                let mut code = [1];
                let _ = reader.read(&mut code);
                last_resort::exit(code[0])
            }
        }
    }

    /// Lets go of the agent's streams and process group, and has the parent exit with `code`.
    pub fn part(mut self, code: u8) -> io::Result<()> {
        let null = File::options().read(true).write(true).open("/dev/null")?;
        rustix::stdio::dup2_stdin(&null)?;
        rustix::stdio::dup2_stdout(&null)?;
        rustix::stdio::dup2_stderr(&null)?;
        rustix::process::setsid()?;
        self.0.write_all(&[code])
    }
}
