//! Which folders and files are open, for one kind of access.

use std::path::{Path, PathBuf};

/// Of the rules that hold a path, the deepest decides, and among those the last.
#[derive(Default)]
pub struct Rules(Vec<Rule>);

pub struct Rule {
    pub path: PathBuf,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Open,
    Closed,
    /// The hook's `refuse` table names it, so the user need not hear of it.
    Refused,
}

impl Rules {
    pub fn add(&mut self, effect: Effect, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.extend(paths.into_iter().map(|path| Rule { path, effect }));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter()
    }

    /// The paths of the rules that open something.
    pub fn open_paths(&self) -> impl Iterator<Item = &Path> {
        self.iter().filter(|rule| rule.effect == Effect::Open).map(|rule| rule.path.as_path())
    }

    pub fn effect(&self, path: &Path) -> Effect {
        self.deciding(path).map_or(Effect::Closed, |rule| rule.effect)
    }

    /// The path of the rule by which `path` is open, if it is.
    pub fn opened_by(&self, path: &Path) -> Option<&Path> {
        self.deciding(path).filter(|rule| rule.effect == Effect::Open).map(|rule| rule.path.as_path())
    }

    /// Whether a rule opens this very path, and not just a folder above it.
    pub fn names(&self, path: &Path) -> bool {
        self.opened_by(path) == Some(path)
    }

    fn deciding(&self, path: &Path) -> Option<&Rule> {
        let holds = |rule: &&Rule| {
            // Comparing bytes first rules most of them out sooner than comparing names would.
            path.as_os_str().as_encoded_bytes().starts_with(rule.path.as_os_str().as_encoded_bytes())
                && path.starts_with(&rule.path)
        };
        self.iter().filter(holds).max_by_key(|rule| rule.path.as_os_str().len())
    }
}
