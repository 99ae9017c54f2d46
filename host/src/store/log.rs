//! The decision log: one JSON line for each thing that a hook decided or was refused.

use std::collections::VecDeque;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Folders, Lock, files};
use crate::hook::{Layer, Mode};

pub const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 8 << 20;
const OLDER_FILES: usize = 4;
/// How every line starts. No string in one can hold it, because of the quotes.
const LINE_START: &[u8] = b"{\"format\":";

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

    /// Reads from the oldest line on.
    pub fn reader(&self) -> Result<Reader> {
        let files = (0..=OLDER_FILES).rev().filter_map(|age| open_to_read(&self.file(age)).transpose());
        Ok(Reader { files: files.collect::<Result<_>>()?, current: self.current(), line: Vec::new(), damaged: 0 })
    }

    /// Appends whole lines in one write, which the kernel does not interleave with another call's.
    pub fn append(&self, lines: &str) -> io::Result<()> {
        let mut options = File::options();
        options.append(true).create(true).mode(0o600).custom_flags(libc::O_NONBLOCK);
        let open = || options.open(self.current());
        let mut file = open().or_else(|_| files::make_private_folder(&self.folder).and_then(|()| open()))?;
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

/// The log's records. After the last one it gives those that have been added since, across rotations.
pub struct Reader {
    /// Opened together, so that a rotation meanwhile skips nothing.
    files: VecDeque<BufReader<File>>,
    current: PathBuf,
    line: Vec<u8>,
    /// How many lines could not be read.
    pub damaged: usize,
}

impl Reader {
    fn next_record(&mut self) -> Result<Option<Record>> {
        loop {
            if let Some(file) = self.files.front_mut() {
                file.read_until(b'\n', &mut self.line).context("cannot read the log")?;
            }
            if self.line.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                // It may start with the stump of one that a full disk cut short.
                let start = memchr::memmem::rfind(&line, LINE_START).unwrap_or_default();
                match serde_json::from_slice(&line[start..]) {
                    Ok(record) => return Ok(Some(record)),
                    Err(_) => self.damaged += 1,
                }
            } else if self.files.len() > 1 {
                self.files.pop_front();
            } else {
                let inode = |file: &BufReader<File>| file.get_ref().metadata().ok().map(|metadata| metadata.ino());
                let is_new = |file: &_| self.files.front().and_then(inode) != inode(file);
                let Some(newer) = open_to_read(&self.current)?.filter(is_new) else { return Ok(None) };
                self.files.push_back(newer);
            }
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().transpose()
    }
}

fn open_to_read(path: &Path) -> Result<Option<BufReader<File>>> {
    match File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => Ok(Some(BufReader::new(file.with_context(|| format!("cannot read {}", path.display()))?))),
    }
}
