//! Which refusals may have changed a script's verdict: all but those of writing a log.

use std::path::Path;

use super::{Scene, Trace};
use crate::hook::{Refusal, Refused};

/// A file is a log if it is appended to, or if one of these is a word of its path.
const LOG_WORDS: [&str; 9] = ["audit", "debug", "history", "jsonl", "log", "logging", "logs", "ndjson", "trace"];

/// What a refused path was opened for. One with neither was only looked at, made or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Content,
    Append,
}

impl Trace {
    pub(super) fn note_purpose(&mut self, path: &Path, purpose: Purpose) {
        if let Some(refusal) = self.refusals.iter().find(|refusal| *path == *refusal.target) {
            self.purposes.insert((refusal.target.clone(), purpose));
        }
    }

    /// The first refusal that is not of a log, nor of a look at that log or the folders above it.
    pub fn lack(&self, scene: &Scene) -> Option<&Refusal> {
        let was_for = |refusal: &Refusal, purpose| self.purposes.contains(&(refusal.target.clone(), purpose));
        let is_named_log = |refusal: &Refusal| is_named_as_log(Path::new(&refusal.target), scene);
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

fn is_named_as_log(path: &Path, scene: &Scene) -> bool {
    // What the project or the user is called says nothing of the file.
    let own_part = path.strip_prefix(&scene.root).or_else(|_| path.strip_prefix(&scene.folders.home)).unwrap_or(path);
    let own_part = own_part.to_string_lossy().to_lowercase();
    own_part.split(|c: char| !c.is_alphabetic()).any(|word| LOG_WORDS.contains(&word))
}
