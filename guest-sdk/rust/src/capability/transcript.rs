//! This session's transcript, under the `transcript` grant. One that does not exist yet is empty.
//!
//! ```no_run
//! use hookcell_sdk::transcript;
//!
//! for line in transcript::lines_from_end()?.take(50) {
//!     if line?.contains("cargo test") { /* … */ }
//! }
//! # hookcell_sdk::Result::Ok(())
//! ```

use super::call::{CapabilityError, Result, host};
use crate::bindings::hookcell::plugin::transcript;

const CHUNK_BYTES: u64 = 64 << 10;

pub fn size() -> Result<u64> {
    host("transcript", transcript::size)
}

/// Up to `length` bytes from `offset`; fewer at the end of the file, or past the hook's `limits.output`.
pub fn read(offset: u64, length: u32) -> Result<Vec<u8>> {
    host("transcript", || transcript::read(offset, length))
}

/// The lines that are not blank, newest first. It reads only as far back as it is asked to.
///
/// Each is a JSON object in the agent's own format, though the newest may be half written.
pub fn lines_from_end() -> Result<LinesFromEnd> {
    Ok(LinesFromEnd { read, unread: size()?, chunk: Vec::new() })
}

#[derive(Debug)]
pub struct LinesFromEnd {
    read: fn(u64, u32) -> Result<Vec<u8>>,
    /// The bytes before `chunk`.
    unread: u64,
    chunk: Vec<u8>,
}

impl LinesFromEnd {
    /// The line before those already given, in pieces from its end, so that a long one is copied once.
    fn previous_line(&mut self) -> Result<Vec<u8>> {
        let mut pieces = Vec::new();
        loop {
            let newline = self.chunk.iter().rposition(|&byte| byte == b'\n');
            pieces.push(self.chunk.split_off(newline.unwrap_or(0)));
            if newline.is_some() || self.unread == 0 {
                pieces.reverse();
                return Ok(pieces.concat());
            }
            self.read_previous_chunk()?;
        }
    }

    fn read_previous_chunk(&mut self) -> Result<()> {
        let length = self.unread.min(CHUNK_BYTES) as usize;
        self.unread -= length as u64;
        while self.chunk.len() < length {
            let bytes = (self.read)(self.unread + self.chunk.len() as u64, (length - self.chunk.len()) as u32)?;
            if bytes.is_empty() {
                return Err(CapabilityError::Failed("the transcript got shorter while it was read".into()));
            }
            self.chunk.extend(bytes);
        }
        Ok(())
    }
}

impl Iterator for LinesFromEnd {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Result<String>> {
        while self.unread > 0 || !self.chunk.is_empty() {
            match self.previous_line() {
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => return Some(Ok(String::from_utf8_lossy(line.trim_ascii()).into())),
                Err(error) => {
                    (self.unread, self.chunk) = (0, Vec::new());
                    return Some(Err(error));
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    static LONG: LazyLock<String> = LazyLock::new(|| "é".repeat(100_000));
    static FILE: LazyLock<String> = LazyLock::new(|| format!("first\r\n\n{}\nlast", *LONG));

    #[test]
    fn lines_come_whole_across_chunks_and_short_reads() {
        let read = |offset, length: u32| Ok(FILE.as_bytes()[offset as usize..][..length.min(999) as usize].to_vec());
        let lines = LinesFromEnd { read, unread: FILE.len() as u64, chunk: Vec::new() };
        assert_eq!(lines.collect::<Result<Vec<_>>>().unwrap(), ["last", &LONG, "first"]);
    }
}
