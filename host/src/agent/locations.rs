//! Finds the files that an agent takes hooks from.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Agent, SettingsScope};
use crate::store::BaseFolders;

impl Agent {
    /// The agent's own folder for this user, which exists once it has been used.
    pub fn folder(self, home: &Path) -> PathBuf {
        self.profile().user_folder(home)
    }

    /// The file that `install` edits, if the agent has one for that scope.
    pub fn settings_file(self, scope: SettingsScope, bases: BaseFolders) -> Option<PathBuf> {
        let (_, file) = self.profile().files.iter().find(|(of, _)| *of == scope)?;
        Some(self.locate(scope, file, bases))
    }

    /// Every existing file that the agent takes hooks from, which may be another agent's.
    pub fn loaded_files(self, bases: BaseFolders) -> Vec<(SettingsScope, PathBuf)> {
        let mut loaded: Vec<(SettingsScope, PathBuf)> = Vec::new();
        for &(scope, file) in self.profile().files {
            for path in self.existing(scope, file, bases) {
                if loaded.iter().all(|(_, known)| *known != path) {
                    loaded.push((scope, path));
                }
            }
        }
        loaded
    }

    /// The existing files of one scope.
    pub fn files_of(self, scope: SettingsScope, bases: BaseFolders) -> Vec<PathBuf> {
        let files = self.profile().files.iter().filter(|(of, _)| *of == scope);
        files.flat_map(|(_, file)| self.existing(scope, file, bases)).collect()
    }

    /// Whether the agent has been used here. Some agents read the files of others, so only its own files count.
    pub fn is_in_use(self, bases: BaseFolders) -> bool {
        let own_files = [SettingsScope::Managed, SettingsScope::Local].map(|scope| self.settings_file(scope, bases));
        self.folder(bases.home).exists() || own_files.iter().flatten().any(|file| file.exists())
    }

    pub fn all_in_use(bases: BaseFolders) -> Vec<Self> {
        Self::ALL.into_iter().filter(|agent| agent.is_in_use(bases)).collect()
    }

    pub(super) fn existing(self, scope: SettingsScope, file: &str, bases: BaseFolders) -> Vec<PathBuf> {
        let path = self.locate(scope, file, bases);
        let mut paths = vec![PathBuf::new()];
        for name in &path {
            paths = match name.to_str().filter(|name| ["*", "*.json"].contains(name)) {
                Some(pattern) => paths.iter().flat_map(|folder| ending_in(folder, &pattern[1..])).collect(),
                None => paths.iter().map(|folder| folder.join(name)).collect(),
            };
        }
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths.sort();
        paths
    }

    fn locate(self, scope: SettingsScope, file: &str, bases: BaseFolders) -> PathBuf {
        match file.strip_prefix("~/") {
            Some(file) => bases.home.join(file),
            None if scope == SettingsScope::User => self.folder(bases.home).join(file),
            None => bases.root.join(file),
        }
    }
}

fn ending_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}
