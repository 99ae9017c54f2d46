use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::files::open_private;

/// An exclusive lock across processes. It ends when this is dropped or the process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Locks the file at `path`, which is made if need be.
    pub fn acquire(path: &Path, deadline: Instant) -> io::Result<Self> {
        let file = open_private(path, File::options().read(true).write(true))?;
        wait_for(|| file.try_lock(), deadline).map(|()| Self(file))
    }

    pub fn file(&self) -> &File {
        &self.0
    }
}

/// Polls, as a blocking wait could not end on time.
pub(super) fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>, deadline: Instant) -> io::Result<()> {
    let mut pause = Duration::from_micros(100);
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Err(io::ErrorKind::TimedOut.into()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(5));
    }
}
