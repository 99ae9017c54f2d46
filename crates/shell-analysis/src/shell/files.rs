//! The files that a script touches, and what it has put in them.

use super::state::{STEPS_PER_ACCESS, Shell};
use crate::access::{Action, FileAccess};
use crate::path;
use crate::programs::{File, Place};
use crate::text::{DOWNLOADED, SOME_NAME, Text, UNKNOWN};

impl Shell<'_> {
    pub(super) fn resolve(&self, word: &str) -> String {
        let resolved = path::resolve(&self.variables.cwd(), word);
        if path::is_too_long(&resolved) { UNKNOWN.into() } else { resolved }
    }

    /// A download that is saved first can be read before it is run, so it counts as any other file.
    pub(super) fn remember(&mut self, path: String, content: &Text) {
        self.files.insert(path, if content.starts_with(DOWNLOADED) { UNKNOWN.into() } else { Text::clone(content) });
    }

    pub(super) fn written(&self, word: &str) -> Option<Text> {
        self.files.get(&self.resolve(word)).cloned()
    }

    /// Unknown content still ends a line, which tells it from no input at all.
    pub(super) fn content(&self, word: &str) -> Text {
        self.written(word).unwrap_or_else(|| [UNKNOWN, "\n"].concat().into())
    }

    pub(super) fn touch(&mut self, action: Action, word: &str) {
        self.touch_file(File::local(action, word));
    }

    pub(super) fn touch_file(&mut self, File { action, word, is_remote, destination }: File) {
        if word.is_empty() || word.len() > path::MAX_LENGTH || word == "/dev/null" {
            return;
        }
        let mut path = if is_remote { path::elsewhere(&word) } else { self.resolve(&word) };
        if self.context.place != Place::Here && !path.starts_with(SOME_NAME) {
            path = path::elsewhere(&path);
        }
        let destination = destination.map(|destination| self.resolve(&destination));
        self.note(FileAccess { action, path, word, destination });
    }

    /// Guards compare each name below the project with their lists, so a deep path costs more.
    fn note(&mut self, access: FileAccess) {
        let compared = path::below(self.setting.project, &access.path).unwrap_or(&access.path);
        if self.spend(STEPS_PER_ACCESS + path::names(compared).count(), compared.len()) {
            self.analysis.accesses.push(access);
        }
    }
}
