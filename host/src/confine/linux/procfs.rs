//! Reads the names and files of `/proc`.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::process::Pid;

/// The process whose folder in `/proc` holds `path`.
pub fn process_in(path: &Path) -> Option<Pid> {
    let number: u32 = path.strip_prefix("/proc").ok()?.iter().next()?.to_str()?.parse().ok()?;
    Pid::from_raw(number.try_into().ok()?)
}

/// The number on the line of a `/proc` file that starts with `label`.
pub fn labelled_number(text: &str, label: &str, radix: u32) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    u64::from_str_radix(value.split_whitespace().next()?, radix).ok()
}

/// The parent of `process`, if that is a shell whose line starts hookcell. Some shells wait for their last command,
/// where others become it.
pub fn parent_of_wrapper(process: Pid) -> Option<Pid> {
    let read = |name| Some(String::from_utf8_lossy(&fs::read(format!("/proc/{process}/{name}")).ok()?).into_owned());
    let words = read("cmdline")?;
    let (shell, line) = words.split_once("\0-c\0")?;
    if !shell.ends_with("sh") || !line.contains("hookcell") {
        return None;
    }
    Pid::from_raw(labelled_number(&read("status")?, "PPid:", 10)?.try_into().ok()?)
}

/// A path that leads to this very file, for the calls that take no handle.
pub fn own_path(handle: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
}
