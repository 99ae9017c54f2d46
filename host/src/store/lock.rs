use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Instant;

use super::files::open_private;
use super::polling::wait_for;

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
