//! The paths that a plugin has been told of, and where they lead. Resolving any other would let it map the disk.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use super::Environment;
use crate::model::{Event, paths};
use crate::store::files::{MAX_PATH_BYTES, real_path, real_path_in};

/// What may follow a path at the end of a sentence.
const PUNCTUATION: [char; 4] = ['.', ':', '?', '!'];

#[derive(Default)]
pub struct NamedPaths {
    /// A command or prompt. It may be long, and a plugin asks about few of its words.
    text: String,
    files: Vec<String>,
    /// Most paths lie in these two, so keeping them spares the system calls for their names.
    real_home: OnceCell<PathBuf>,
    real_root: OnceCell<PathBuf>,
}

impl NamedPaths {
    pub fn of(event: &Event) -> Self {
        let text = event.command().or_else(|| event.text(&["prompt"])).unwrap_or_default();
        let uploads = event.field(&["tool_input", "file_paths"]).and_then(|list| serde_json::from_str(&list).ok());
        let mut files: Vec<String> = uploads.unwrap_or_default();
        files.extend(event.file_path());
        files.extend(event.text(&["tool_input", "local_path"]));
        Self { text, files, ..Self::default() }
    }

    /// Where `written` leads, if it is the home folder, the project root or a path that the event names.
    pub fn real_path(&self, written: &str, environment: &Environment) -> Option<PathBuf> {
        let (home, root) = (&environment.folders.home, &environment.root);
        if Path::new(written) != home && Path::new(written) != root && !self.contains(written) {
            return None;
        }
        let from_home = |path: &Path| match names_below(home, path) {
            Some(inside) => resolve_in(self.real_home.get_or_init(|| real_path(home)), inside),
            None => real_path(path),
        };
        let path = paths::absolute(written, &environment.cwd, home);
        Some(match names_below(root, &path) {
            Some(inside) => resolve_in(self.real_root.get_or_init(|| from_home(root)), inside),
            None => from_home(&path),
        })
    }

    fn contains(&self, path: &str) -> bool {
        if self.files.iter().any(|file| file == path) {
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

/// The rest of `path`, if it only goes down from `folder`.
fn names_below<'a>(folder: &Path, path: &'a Path) -> Option<&'a Path> {
    path.strip_prefix(folder).ok().filter(|inside| inside.components().all(|name| matches!(name, Component::Normal(_))))
}

fn resolve_in(real_folder: &Path, inside: &Path) -> PathBuf {
    paths::normal(&real_path_in(real_folder, inside))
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
        let text = "cat /etc/hosts|wc 'my notes' ..; see @a.txt.".into();
        let named = NamedPaths { text, files: vec!["b c".into()], ..NamedPaths::default() };
        for path in ["cat", "/etc/hosts", "my notes", "notes", "..", "a.txt", "a.txt.", "b c"] {
            assert!(named.contains(path), "{path}");
        }
        for path in ["", "/etc", "hosts", "/etc/hosts|wc", ".", "a", "b"] {
            assert!(!named.contains(path), "{path}");
        }
    }
}
