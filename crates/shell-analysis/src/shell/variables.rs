//! The shell's variables and environment.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::Setting;
use crate::path;
use crate::run::Environment;
use crate::text::{SOME_NAME, Text, UNKNOWN};

/// The environment is copied when it changes, so only its newest variables are kept.
const MAX_EXPORTED: usize = 32;

/// The shell's variables, among them its working folder. Changes can be undone, which is cheaper than a copy for
/// each subshell.
#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, Text>,
    replaced: Vec<(String, Text)>,
    pub exported: Environment,
}

/// A moment to go back to.
pub struct Mark {
    replaced: usize,
    exported: Environment,
}

impl Variables {
    pub fn new(setting: Setting) -> Self {
        let known = [
            ("HOME", setting.home),
            ("PWD", setting.cwd),
            ("CLAUDE_PROJECT_DIR", setting.project),
            ("USER", path::file_name(setting.home)),
            ("TMPDIR", "/tmp"),
            ("RANDOM", SOME_NAME),
            ("$", SOME_NAME),
        ];
        let mut variables = Self::default();
        known.into_iter().for_each(|(name, value)| variables.set(name, value));
        variables
    }

    pub fn get(&self, name: &str) -> Text {
        self.values.get(name).cloned().unwrap_or_else(|| UNKNOWN.into())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let old = self.values.insert(name.into(), value.into());
        self.replaced.push((name.into(), old.unwrap_or_else(|| UNKNOWN.into())));
        if self.exported.iter().any(|(exported, _)| **exported == *name) {
            self.export(name);
        }
    }

    pub fn export(&mut self, name: &str) {
        let value = self.get(name);
        self.withhold(name);
        let exported = Rc::make_mut(&mut self.exported);
        if exported.len() == MAX_EXPORTED {
            exported.remove(0);
        }
        exported.push((name.into(), value));
    }

    /// Takes a variable out of the environment.
    pub fn withhold(&mut self, name: &str) {
        Rc::make_mut(&mut self.exported).retain(|(exported, _)| **exported != *name);
    }

    pub fn cwd(&self) -> Text {
        let cwd = self.get("PWD");
        if cwd.len() <= path::MAX_LENGTH { cwd } else { UNKNOWN.into() }
    }

    pub fn mark(&self) -> Mark {
        Mark { replaced: self.replaced.len(), exported: Rc::clone(&self.exported) }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (name, old) in self.replaced.drain(mark.replaced..).rev() {
            self.values.insert(name, old);
        }
        self.exported = mark.exported;
    }
}
