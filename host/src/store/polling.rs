use std::fs::TryLockError;
use std::io;
use std::time::{Duration, Instant};

/// Tries a lock until it is had or the deadline has passed. A blocking wait could not end on time.
pub fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>, deadline: Instant) -> io::Result<()> {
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
