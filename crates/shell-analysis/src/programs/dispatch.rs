//! Tells what kind of program a run is, and asks the table for that kind.

use super::launch::Launch;
use super::{interpreters, search, wrappers};
use crate::path;
use crate::run::Run;

/// `rm` for `/bin/rm`, and `prisma` for `prisma@5`.
pub fn name(word: &str) -> &str {
    let name = path::file_name(word);
    &name[..memchr::memchr(b'@', name.as_bytes()).unwrap_or(name.len())]
}

/// Whether a program that hands something on also has files and output of its own.
pub fn does_own_work(run: &Run) -> bool {
    matches!(run.program.as_str(), "find" | "awk" | "gawk" | "mawk" | "sftp" | "ftp" | "lftp" | "smbclient")
}

pub fn launches(run: &Run, user_wrappers: &[String]) -> Vec<Launch> {
    if let Some(launches) = search::launches(run) {
        return launches;
    }
    if let Some(launch) = wrappers::launch(run, user_wrappers) {
        return vec![launch];
    }
    interpreters::launches(run).unwrap_or_default()
}
