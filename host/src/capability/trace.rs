//! The record of a call's refusals, and which of them may have changed a script's verdict.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::model::{Refusal, Refused, text};

/// Further refusals and acts of one call are not listed.
const MAX_LISTED: usize = 50;
const MAX_ACT_BYTES: usize = 500;
/// A file is a log if it is appended to, or if one of these is a word of its path.
const LOG_WORDS: [&str; 9] = ["audit", "debug", "history", "jsonl", "log", "logging", "logs", "ndjson", "trace"];

/// What a plugin reached for during a call.
#[derive(Debug, Default, serde::Serialize)]
pub struct Trace {
    pub refusals: Vec<Refusal>,
    /// What it would have done outside, had the call been live.
    pub rehearsed: Vec<String>,
    /// Those of the refusals that a native program met, which cannot tell one from any other error.
    #[serde(skip)]
    pub of_programs: Vec<Refusal>,
    #[serde(skip)]
    purposes: HashSet<(PathBuf, Purpose)>,
}

/// What a refused path was opened for. One with neither was only looked at, made or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Content,
    Append,
}

impl Trace {
    pub(super) fn refuse(&mut self, refusal: Refusal) {
        // Counted by kind, so that a flood of one kind cannot hide another.
        let listed = self.refusals.iter().filter(|other| other.access == refusal.access).count();
        if listed < MAX_LISTED && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
    }

    /// Records what the kernel refused a native program.
    pub fn refuse_program(&mut self, refusal: Refusal) {
        self.refuse(refusal.clone());
        if self.of_programs.len() < MAX_LISTED && !self.of_programs.contains(&refusal) {
            self.of_programs.push(refusal);
        }
    }

    pub fn rehearse(&mut self, act: &str) {
        let act = text::one_line(act, MAX_ACT_BYTES);
        if self.rehearsed.len() < MAX_LISTED && !self.rehearsed.contains(&act) {
            self.rehearsed.push(act);
        }
    }

    pub(super) fn note_purpose(&mut self, path: &Path, purpose: Purpose) {
        if self.refusals.iter().any(|refusal| refusal.path() == Some(path)) {
            self.purposes.insert((path.into(), purpose));
        }
    }

    /// The first refusal that is not of a log, nor of a look at that log or the folders above it.
    pub fn first_that_matters(&self, root: &Path, home: &Path) -> Option<&Refusal> {
        let was_for = |path: &Path, purpose| self.purposes.contains(&(path.into(), purpose));
        let written = self.refusals.iter().filter(|it| it.access == Refused::Write).filter_map(Refusal::path);
        let logs: Vec<_> =
            written.filter(|path| was_for(path, Purpose::Append) || is_named_as_log(path, root, home)).collect();
        let goes_with_log = |path: &Path| {
            logs.iter().any(|log| log.starts_with(path))
                // A log that is one JSON list is read before it is written.
                && (!was_for(path, Purpose::Content) || is_named_as_log(path, root, home))
        };
        self.refusals.iter().find(|refusal| !refusal.path().is_some_and(goes_with_log))
    }
}

fn is_named_as_log(path: &Path, root: &Path, home: &Path) -> bool {
    // What the project or the user is called says nothing of the file.
    let own_part = path.strip_prefix(root).or_else(|_| path.strip_prefix(home)).unwrap_or(path);
    let own_part = own_part.to_string_lossy().to_lowercase();
    own_part.split(|c: char| !c.is_alphabetic()).any(|word| LOG_WORDS.contains(&word))
}
