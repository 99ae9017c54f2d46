//! Permission bits, which `std::fs` can neither read nor set in the sandbox. Paths are absolute.

use super::call::{Result, host, in_sandbox};
use crate::bindings::hookcell::plugin::posix;

/// Those of a file or folder in a `read` or `write` grant. `None` if there is no such file.
pub fn of(path: &str) -> Result<Option<u32>> {
    in_sandbox("modes")?;
    Ok(posix::facts_of(path, true).map(|facts| facts.mode))
}

/// Makes an empty file under the `write` grant, where nothing has that name. It gets the bits of `mode` that the
/// user's umask leaves, and its owner may always read and write it.
pub fn make_file(path: &str, mode: u32) -> Result<()> {
    host("modes", || posix::make_file(path, mode))
}

/// Like [`make_file`], for a folder.
pub fn make_folder(path: &str, mode: u32) -> Result<()> {
    host("modes", || posix::make_folder(path, mode))
}
