//! The decision log: one JSON line for each thing that a hook decided or was refused.

mod reader;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::reader::{Damage, Reader};
use super::{Folders, Lock, files};
use crate::model::{Layer, Mode, Wanted};

pub const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 8 << 20;
const OLDER_FILES: usize = 4;

/// One line. Its text is masked and capped before it gets here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    pub decision: Decision,
    /// `hookcell` for a failure of the host.
    pub hook: String,
    pub reason: String,
    /// What a refusal lacked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<Wanted>,
    /// Whether this stopped the action or withheld its output. In monitor mode, whether it would have.
    pub blocks: bool,
    pub mode: Mode,
    pub background: bool,
    pub layer: Option<Layer>,
    pub plugin: Option<String>,
    pub digest: Option<String>,
    pub fuel: u64,
    pub time_ms: f64,
    pub event: String,
    pub tool: Option<String>,
    /// The command, file or URL that the tool was given.
    pub subject: Option<String>,
    pub project: Option<String>,
    pub agent: String,
    pub session: String,
    pub user: String,
    pub uid: u32,
    pub host: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Deny,
    Ask,
    Approve,
    Rewrite,
    Halt,
    Failure,
    /// The sandbox refused an access.
    Refusal,
    /// One that a later release logged.
    #[default]
    #[serde(other)]
    #[value(skip)]
    Other,
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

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
