//! What every plugin may know without a grant: the event, and where it happened.

use std::path::PathBuf;

use super::bindings::hookcell::plugin::{context, event};
use super::{Call, HostState};
use crate::model::paths;
use crate::store::files::{MAX_PATH_BYTES, real_path};

/// The words of an event that may be paths. Resolving any other would let a plugin map the disk.
pub struct NamedPaths {
    /// A command or prompt. It may be long, and a plugin asks about few of its words.
    text: String,
    file: Option<String>,
}

impl NamedPaths {
    fn of(call: &Call) -> Self {
        let text = call.event.command().or_else(|| call.event.text(&["prompt"])).unwrap_or_default();
        Self { text, file: call.event.file_path() }
    }

    fn contains(&self, path: &str) -> bool {
        let is_quote = |c| c == '"' || c == '\'';
        let ends_word = |c: char| c.is_whitespace() || "\"'`@=,;|&<>()".contains(c);
        let stands_between = |ends: &dyn Fn(char) -> bool, punctuation: &[char]| {
            !path.contains(ends)
                && self.text.match_indices(path).any(|(at, _)| {
                    self.text[..at].chars().next_back().is_none_or(ends)
                        && self.text[at + path.len()..].trim_start_matches(punctuation).chars().next().is_none_or(ends)
                })
        };
        // `..` is no `.` at the end of a sentence.
        let punctuation = ['.', ':', '?', '!'];
        let punctuation = if path.ends_with(punctuation) { &[][..] } else { &punctuation };
        self.file.as_deref() == Some(path)
            || (1..=MAX_PATH_BYTES).contains(&path.len())
                && (stands_between(&ends_word, punctuation) || stands_between(&is_quote, &[]))
    }
}

impl Call {
    pub(super) fn real_path(&self, written: &str) -> PathBuf {
        real_path(&paths::absolute(written, &self.environment.cwd, &self.environment.folders.home))
    }
}

impl event::Host for HostState {
    fn json(&mut self) -> String {
        self.call.event.json().to_string()
    }

    fn field(&mut self, path: Vec<String>) -> Option<String> {
        self.call.event.field(&path).map(String::from)
    }

    fn agent(&mut self) -> String {
        self.call.event.agent().into()
    }

    fn original(&mut self) -> String {
        self.call.event.original().into()
    }
}

impl context::Host for HostState {
    fn hook_name(&mut self) -> String {
        self.call.hook.name.to_string()
    }

    fn config(&mut self) -> String {
        self.call.hook.config.clone()
    }

    fn project_root(&mut self) -> String {
        self.call.environment.root.to_string_lossy().into()
    }

    fn home(&mut self) -> String {
        self.call.environment.folders.home.to_string_lossy().into()
    }

    fn real_path(&mut self, path: String) -> Option<String> {
        let named = self.named_paths.get_or_insert_with(|| NamedPaths::of(&self.call));
        named.contains(&path).then(|| self.call.real_path(&path).to_string_lossy().into())
    }

    fn local_zone(&mut self, unix_seconds: i64) -> (i32, String) {
        let zone = match &self.call.environment.stand_in {
            Some(stand_in) => stand_in.time_zone(),
            None => jiff::tz::TimeZone::system(),
        };
        let info = zone.to_offset_info(jiff::Timestamp::from_second(unix_seconds).unwrap_or_default());
        (info.offset().seconds(), info.abbreviation().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_and_quotations_are_named() {
        let named =
            NamedPaths { text: "cat /etc/hosts|wc 'my notes' ..; see @a.txt.".into(), file: Some("b c".into()) };
        for path in ["cat", "/etc/hosts", "my notes", "notes", "..", "a.txt", "a.txt.", "b c"] {
            assert!(named.contains(path), "{path}");
        }
        for path in ["", "/etc", "hosts", "/etc/hosts|wc", ".", "a", "b"] {
            assert!(!named.contains(path), "{path}");
        }
    }
}
