//! What a program needs of a POSIX system beyond WASI: modes, locks, and the variables that it missed.

use std::fs::TryLockError;

use super::bindings::hookcell::plugin::posix::{self, FileFacts, Lock};
use super::files::FileError;
use super::{Error, HostState, failed};

/// Each lock keeps a file open, beside the plugin's own handles.
const MAX_LOCKS: usize = 8;

impl posix::Host for HostState {
    fn facts_of(&mut self, path: String, follow_link: bool) -> Option<FileFacts> {
        self.file_facts(&path, follow_link)
    }

    fn make_file(&mut self, path: String, mode: u32) -> Result<(), Error> {
        self.make_with_mode(&path, mode, false).map_err(|error| self.report(error))
    }

    fn make_folder(&mut self, path: String, mode: u32) -> Result<(), Error> {
        self.make_with_mode(&path, mode, true).map_err(|error| self.report(error))
    }

    fn try_lock(&mut self, path: String, kind: Lock) -> Result<bool, Error> {
        let (real_path, file) = match self.open_to_read(&path) {
            Ok(opened) => opened,
            // A file whose writing is only listed was never made.
            Err(FileError::Io(_)) if self.call.environment.outside.is_rehearsed() => return Ok(true),
            // Removing a lock file before unlocking it is common. The lock then lasts until the call ends.
            Err(FileError::Io(_)) if kind == Lock::Unlocked => return Ok(true),
            Err(error) => return Err(self.report(error)),
        };
        self.file_locks.remove(&real_path);
        let attempt = match kind {
            Lock::Unlocked => return Ok(true),
            _ if self.file_locks.len() == MAX_LOCKS => {
                return Err(Error::Failed(format!("a call can lock {MAX_LOCKS} files at once")));
            }
            Lock::Shared => file.try_lock_shared(),
            Lock::Exclusive => file.try_lock(),
        };
        match attempt {
            Ok(()) => {
                self.file_locks.insert(real_path, file);
                Ok(true)
            }
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    fn missed_variable(&mut self, name: String) {
        let hook = &self.call.hook;
        // A script may remove a variable that it was given, and then look for it.
        let was_given = hook.grants.env.contains(&name) || hook.vars.contains_key(&name);
        if !was_given && self.call.environment.outside.variable(&name).is_some() {
            self.lacks_variable(&name);
        }
    }
}
