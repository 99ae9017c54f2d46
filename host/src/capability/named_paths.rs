//! The words of an event that may be paths. Resolving any other would let a plugin map the disk.

use crate::model::Event;
use crate::store::files::MAX_PATH_BYTES;

/// What may follow a path at the end of a sentence.
const PUNCTUATION: [char; 4] = ['.', ':', '?', '!'];

pub struct NamedPaths {
    /// A command or prompt. It may be long, and a plugin asks about few of its words.
    text: String,
    file: Option<String>,
}

impl NamedPaths {
    pub fn of(event: &Event) -> Self {
        let text = event.command().or_else(|| event.text(&["prompt"])).unwrap_or_default();
        Self { text, file: event.file_path() }
    }

    pub fn contains(&self, path: &str) -> bool {
        if self.file.as_deref() == Some(path) {
            return true;
        }
        if path.is_empty() || path.len() > MAX_PATH_BYTES {
            return false;
        }
        // The last dot of `..` does not end a sentence.
        let punctuation = if path.ends_with(PUNCTUATION) { &[][..] } else { &PUNCTUATION };
        self.has_between(path, ends_word, punctuation) || self.has_between(path, is_quote, &[])
    }

    /// Whether `path` is all that stands between two borders, apart from `punctuation` after it.
    fn has_between(&self, path: &str, is_border: fn(char) -> bool, punctuation: &[char]) -> bool {
        !path.contains(is_border)
            && self.text.match_indices(path).any(|(at, _)| {
                let before = self.text[..at].chars().next_back();
                let after = self.text[at + path.len()..].trim_start_matches(punctuation).chars().next();
                before.is_none_or(is_border) && after.is_none_or(is_border)
            })
    }
}

fn is_quote(c: char) -> bool {
    c == '"' || c == '\''
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "\"'`@=,;|&<>()".contains(c)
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
