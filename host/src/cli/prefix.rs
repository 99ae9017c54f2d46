//! hookcell under the name of the link that is Claude Code's shell prefix.

use std::ffi::OsString;
use std::path::Path;
use std::process;

use anyhow::anyhow;

use super::{run, terminal};
use crate::serve::prefix::{self, AFTER_EARLIER, OwnEntry};

/// What a shell exits with when it cannot start a program.
const NOT_STARTED: i32 = 127;

pub fn main(link: &Path, words: &[OsString]) -> ! {
    let started = match words {
        [line] => prefix::start(link, &line.to_string_lossy()),
        [flag, line] if flag == AFTER_EARLIER => prefix::resume(link, &line.to_string_lossy()),
        _ => {
            terminal::error(&anyhow!("this link is Claude Code's shell prefix, and takes one command"));
            process::exit(1)
        }
    };
    match started {
        Ok(OwnEntry(words)) => run::main(&words),
        Err(error) => {
            terminal::error(&error);
            process::exit(NOT_STARTED)
        }
    }
}
