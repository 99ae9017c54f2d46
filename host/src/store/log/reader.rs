//! Reads the log's lines, from either end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

const BLOCK_BYTES: usize = 64 << 10;
/// How every line starts. No string in one can hold it, because of the quotes.
const LINE_START: &[u8] = b"{\"format\":";

pub struct Reader {
    /// Oldest first. They are opened together, so that a rotation meanwhile skips nothing.
    files: VecDeque<BufReader<File>>,
    current: PathBuf,
    line: Vec<u8>,
}

impl Reader {
    pub(super) fn open(paths: impl Iterator<Item = PathBuf>, current: PathBuf) -> Result<Self> {
        let files = paths.filter_map(|path| open_to_read(&path).transpose()).collect::<Result<_>>()?;
        Ok(Self { files, current, line: Vec::new() })
    }

    /// The next whole line. After the last, a later call gives those that have been added since, across rotations.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>> {
        if self.line.ends_with(b"\n") {
            self.line.clear();
        }
        loop {
            if let Some(file) = self.files.front_mut() {
                file.read_until(b'\n', &mut self.line).context("cannot read the log")?;
            }
            if self.line.ends_with(b"\n") {
                return Ok(Some(&self.line));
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

    /// Gives `take` the lines from the newest back, for as long as it returns true. [`Self::next_line`] then has only
    /// what comes after the newest.
    pub fn read_back(&mut self, mut take: impl FnMut(&[u8]) -> bool) -> Result<()> {
        for file in self.files.iter_mut().rev() {
            if !read_file_back(file, &mut take).context("cannot read the log")? {
                break;
            }
        }
        self.files.drain(..self.files.len().saturating_sub(1));
        Ok(())
    }
}

/// Returns whether `take` wants more. The file is left at the end of its last whole line.
fn read_file_back(file: &mut BufReader<File>, take: &mut impl FnMut(&[u8]) -> bool) -> io::Result<bool> {
    let mut start = file.get_ref().metadata()?.len();
    let mut unread = Vec::new();
    let mut has_end = false;
    while start > 0 {
        // Doubling keeps the cost of one long line in proportion to it.
        let mut block = vec![0; start.min(BLOCK_BYTES.max(unread.len()) as u64) as usize];
        start -= block.len() as u64;
        file.get_ref().read_exact_at(&mut block, start)?;
        block.append(&mut unread);
        unread = block;
        while let Some(at) = memchr::memrchr(b'\n', &unread) {
            if !has_end {
                file.seek(SeekFrom::Start(start + at as u64 + 1))?;
            } else if !take(&unread[at + 1..]) {
                return Ok(false);
            }
            has_end = true;
            unread.truncate(at);
        }
    }
    Ok(!has_end || take(&unread))
}

fn open_to_read(path: &Path) -> Result<Option<BufReader<File>>> {
    match File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => {
            let file = file.with_context(|| format!("cannot read {}", path.display()))?;
            Ok(Some(BufReader::with_capacity(BLOCK_BYTES, file)))
        }
    }
}

/// Parses lines, and counts those that cannot be read.
#[derive(Default)]
pub struct Damage {
    pub lines: usize,
}

impl Damage {
    pub fn parse<'a, T: Deserialize<'a>>(&mut self, line: &'a [u8]) -> Option<T> {
        // A line may start with the stump of another that a full disk cut short.
        let after_stump = || serde_json::from_slice(&line[memchr::memmem::rfind(line, LINE_START)?..]).ok();
        let parsed = serde_json::from_slice(line).ok().or_else(after_stump);
        self.lines += usize::from(parsed.is_none());
        parsed
    }
}
