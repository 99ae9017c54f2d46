//! The record of a call's refusals, and which of them may have changed a script's verdict.

use std::collections::HashSet;
use std::path::Path;

use super::{Environment, one_line};
use crate::model::{Refusal, Refused};

/// Further refusals and acts of one call are not listed.
const MAX_LISTED: usize = 50;
const MAX_TARGET_BYTES: usize = 500;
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
    purposes: HashSet<(String, Purpose)>,
}

/// What a refused path was opened for. One with neither was only looked at, made or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Content,
    Append,
}

impl Trace {
    /// Records a refusal and returns its text.
    pub(super) fn refuse(&mut self, Refusal { access, target, remedy, wanted }: Refusal) -> String {
        let target = one_line(&target, MAX_TARGET_BYTES);
        let refusal = Refusal { access, target, remedy: one_line(&remedy, 2 * MAX_TARGET_BYTES), wanted };
        let text = refusal.to_string();
        // Counted by kind, so that a flood of one kind cannot hide another.
        let listed = self.refusals.iter().filter(|other| other.access == access).count();
        if listed < MAX_LISTED && !self.refusals.contains(&refusal) {
            self.refusals.push(refusal);
        }
        text
    }

    /// Records what the kernel refused a native program.
    pub fn refuse_program(&mut self, refusal: Refusal) {
        self.refuse(refusal.clone());
        if self.of_programs.len() < MAX_LISTED && !self.of_programs.contains(&refusal) {
            self.of_programs.push(refusal);
        }
    }

    pub fn rehearse(&mut self, act: &str) {
        let act = one_line(act, MAX_TARGET_BYTES);
        if self.rehearsed.len() < MAX_LISTED && !self.rehearsed.contains(&act) {
            self.rehearsed.push(act);
        }
    }

    pub(super) fn note_purpose(&mut self, path: &Path, purpose: Purpose) {
        if let Some(refusal) = self.refusals.iter().find(|refusal| *path == *refusal.target) {
            self.purposes.insert((refusal.target.clone(), purpose));
        }
    }

    /// The first refusal that is not of a log, nor of a look at that log or the folders above it.
    pub fn lack(&self, environment: &Environment) -> Option<&Refusal> {
        let was_for = |refusal: &Refusal, purpose| self.purposes.contains(&(refusal.target.clone(), purpose));
        let is_named_log = |refusal: &Refusal| is_named_as_log(Path::new(&refusal.target), environment);
        let is_log = |refusal: &&Refusal| {
            refusal.access == Refused::Write && (was_for(refusal, Purpose::Append) || is_named_log(refusal))
        };
        let logs: Vec<_> = self.refusals.iter().filter(is_log).map(|refusal| Path::new(&refusal.target)).collect();
        let goes_with_log = |refusal: &Refusal| {
            matches!(refusal.access, Refused::Read | Refused::Write)
                && logs.iter().any(|log| log.starts_with(&refusal.target))
                // A log that is one JSON list is read before it is written.
                && (!was_for(refusal, Purpose::Content) || is_named_log(refusal))
        };
        self.refusals.iter().find(|refusal| !goes_with_log(refusal))
    }
}

fn is_named_as_log(path: &Path, environment: &Environment) -> bool {
    // What the project or the user is called says nothing of the file.
    let own_part =
        path.strip_prefix(&environment.root).or_else(|_| path.strip_prefix(&environment.folders.home)).unwrap_or(path);
    let own_part = own_part.to_string_lossy().to_lowercase();
    own_part.split(|c: char| !c.is_alphabetic()).any(|word| LOG_WORDS.contains(&word))
}
