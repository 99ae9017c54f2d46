//! Scripts leave temporary files behind, and count on the system to clear them away. A private `/tmp` would fill up.

use std::fs::{self, DirEntry};
use std::path::Path;
use std::time::Duration;

/// A script may hand a file to its next call, as from before a tool runs to after it.
const MIN_AGE: Duration = Duration::from_secs(60 * 60);

/// Removes what has a made-up name and has not changed for a while. A name that a script chose may be its memory.
pub fn clear(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MIN_AGE));
        if is_old && has_made_up_name(&entry, metadata.is_dir()) {
            // What stays counts against the limit, which then says so.
            let _ = if metadata.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) };
        }
    }
}

/// Python's `tempfile` makes `tmp`, eight characters and any extension. Our `fs.mkdtemp` adds six hexadecimal digits.
fn has_made_up_name(entry: &DirEntry, is_folder: bool) -> bool {
    let name = entry.file_name();
    let name = name.as_encoded_bytes();
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or_default();
    let is_random = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || *byte == b'_';
    let is_pythons = stem.strip_prefix(b"tmp").is_some_and(|rest| rest.len() == 8 && rest.iter().all(is_random));
    let last_part = name.rsplit(|byte| !byte.is_ascii_hexdigit()).next().unwrap_or_default();
    is_pythons || (is_folder && last_part.len() == 6)
}
