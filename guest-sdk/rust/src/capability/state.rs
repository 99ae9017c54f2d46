//! What a hook remembers between calls, under the `state` grant.
//!
//! Calls of one hook take turns from their first use of state to their end, so a load and a save lose no update.
//! A call that is killed leaves the old value or the new one.
//!
//! ```no_run
//! let count = hookcell_sdk::state::Entry::for_session("count");
//! count.save(&(count.load::<u32>()?.unwrap_or(0) + 1))?;
//! # hookcell_sdk::Result::Ok(())
//! ```

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::call::in_sandbox;
use crate::error::Result;

/// Well below the longest name that a filesystem takes.
const MAX_NAME_BYTES: usize = 200;
/// Other names are hashed with FNV-1a, which unlike the hasher of `std` stays the same from build to build.
const FNV_PRIME: u64 = 0x100_0000_01b3;
const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;

/// One named file of state. It holds either a value or lines. Its name can be any text, even from the event.
#[derive(Clone, Debug)]
pub struct Entry {
    path: String,
}

impl Entry {
    /// An entry in `/state`, which lasts.
    pub fn lasting(name: &str) -> Self {
        Self { path: format!("/state/{}", file_name(name)) }
    }

    /// An entry in `/tmp`, which only this session sees.
    pub fn for_session(name: &str) -> Self {
        Self { path: format!("/tmp/{}", file_name(name)) }
    }

    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let json = self.if_present(|path| fs::read(path))?;
        let value = json.map(|json| serde_json::from_slice(&json)).transpose();
        Ok(value.map_err(|error| format!("{} is not as expected: {error}", self.path))?)
    }

    pub fn save<T: Serialize>(&self, value: &T) -> Result<()> {
        let (json, draft) = (serde_json::to_vec(value)?, format!("{}~", self.path));
        self.access(|path| fs::write(&draft, json).and_then(|()| fs::rename(&draft, path)))
    }

    /// Adds a line, which costs less than a save.
    pub fn append(&self, line: &str) -> Result<()> {
        self.access(|path| append_line(path, line)).map(drop)
    }

    /// The whole lines among the last `max_bytes` that were appended, oldest first.
    pub fn last_lines(&self, max_bytes: u64) -> Result<Vec<String>> {
        Ok(self.if_present(|path| last_lines(path, max_bytes))?.unwrap_or_default())
    }

    pub fn remove(&self) -> Result<()> {
        self.if_present(|path| fs::remove_file(path)).map(drop)
    }

    fn if_present<T>(&self, operation: impl FnOnce(&str) -> io::Result<T>) -> Result<Option<T>> {
        self.access(|path| match operation(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map(Some),
        })
    }

    fn access<T>(&self, operation: impl FnOnce(&str) -> io::Result<T>) -> Result<T> {
        in_sandbox("state")?;
        Ok(operation(&self.path).map_err(|error| format!("cannot use {}: {error}", self.path))?)
    }
}

/// Adds a line to any file that the hook may write, and returns the file's new size.
/// What a killed call left of its own line is dropped first.
pub fn append_line(path: &str, line: &str) -> io::Result<u64> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let size = file.metadata()?.len();
    let whole = end_of_last_line(&mut file, size)?;
    if whole < size {
        file.set_len(whole)?;
    }
    file.write_all([line, "\n"].concat().as_bytes())?;
    Ok(whole + line.len() as u64 + 1)
}

fn end_of_last_line(file: &mut File, mut end: u64) -> io::Result<u64> {
    let mut buffer = [0; 512];
    while end > 0 {
        let start = end.saturating_sub(buffer.len() as u64);
        let chunk = &mut buffer[..(end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(chunk)?;
        if let Some(newline) = chunk.iter().rposition(|&byte| byte == b'\n') {
            return Ok(start + newline as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

fn last_lines(path: &str, max_bytes: u64) -> io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    // One byte more shows whether the first line starts there.
    let start = size.saturating_sub(max_bytes.saturating_add(1));
    let mut tail = vec![0; (size - start) as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut tail)?;
    let mut lines = tail.split_inclusive(|&byte| byte == b'\n');
    if size > max_bytes {
        lines.next();
    }
    Ok(lines.filter_map(|line| Some(String::from_utf8_lossy(line.strip_suffix(b"\n")?).into())).collect())
}

/// A plain name stays as it is, so that people can find the file.
fn file_name(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_plain) {
        return name.into();
    }
    let hash = name.bytes().fold(FNV_START, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
    format!("+{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_the_folder() {
        assert_eq!(file_name("mcp__notes.json"), "mcp__notes.json");
        for name in ["", "..", "../a", "a/b", &"a".repeat(300)] {
            assert!(file_name(name).starts_with('+') && file_name(name).len() == 17, "{name}");
        }
    }
}
