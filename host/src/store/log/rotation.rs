//! The log's files: the one that is appended to, and the older ones.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::Reader;
use crate::store::{Folders, Lock, files};

const MAX_FILE_BYTES: u64 = 8 << 20;
const OLDER_FILES: usize = 4;

pub struct Log {
    folder: PathBuf,
}

impl Log {
    pub fn of(folders: &Folders) -> Self {
        Self { folder: folders.data().join("log") }
    }

    pub fn current(&self) -> PathBuf {
        self.file(0)
    }

    pub fn reader(&self) -> Result<Reader> {
        Reader::open((0..=OLDER_FILES).rev().map(|age| self.file(age)), self.current())
    }

    /// Appends whole lines in one write, which the kernel does not interleave with another call's.
    pub fn append(&self, lines: &str) -> io::Result<()> {
        let mut file = files::open_private(&self.current(), File::options().append(true))?;
        file.write_all(lines.as_bytes())?;
        if file.stream_position()? > MAX_FILE_BYTES { self.rotate() } else { Ok(()) }
    }

    /// A call that still has the old file open writes to it under its new name, so no line is lost.
    fn rotate(&self) -> io::Result<()> {
        // If another call holds the lock, it is doing this already.
        let _lock = Lock::acquire(&self.folder.join("lock"), Instant::now())?;
        if fs::metadata(self.current())?.len() > MAX_FILE_BYTES {
            for age in (0..OLDER_FILES).rev().filter(|&age| self.file(age).exists()) {
                fs::rename(self.file(age), self.file(age + 1))?;
            }
        }
        Ok(())
    }

    fn file(&self, age: usize) -> PathBuf {
        self.folder.join(if age == 0 { "decisions.jsonl".into() } else { format!("decisions.{age}.jsonl") })
    }
}
