use std::collections::BTreeMap;

use super::super::text::{SOME_NAME, UNKNOWN};
use super::super::{Setting, path};
use super::Text;

/// The shell's variables, among them its working folder. Changes can be undone, which is cheaper than a copy for
/// each subshell.
pub struct Variables {
    values: BTreeMap<String, Text>,
    replaced: Vec<(String, Text)>,
}

impl Variables {
    pub fn new(setting: Setting) -> Self {
        let user = path::file_name(setting.home);
        let known = [
            ("HOME", setting.home),
            ("PWD", setting.cwd),
            ("CLAUDE_PROJECT_DIR", setting.project),
            ("USER", user),
            ("TMPDIR", "/tmp"),
            ("RANDOM", SOME_NAME),
            ("$", SOME_NAME),
        ];
        let mut variables = Self { values: BTreeMap::new(), replaced: Vec::new() };
        known.into_iter().for_each(|(name, value)| variables.set(name, value));
        variables
    }

    pub fn get(&self, name: &str) -> Text {
        self.values.get(name).cloned().unwrap_or_else(|| UNKNOWN.into())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let old = self.values.insert(name.into(), value.into());
        self.replaced.push((name.into(), old.unwrap_or_else(|| UNKNOWN.into())));
    }

    pub fn cwd(&self) -> Text {
        Some(self.get("PWD")).filter(|cwd| cwd.len() <= path::MAX_LENGTH).unwrap_or_else(|| UNKNOWN.into())
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (name, old) in self.replaced.drain(mark..).rev() {
            self.values.insert(name, old);
        }
    }
}
