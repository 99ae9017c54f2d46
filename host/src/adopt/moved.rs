//! A hook that version 0.2.0 or earlier took out of Claude Code's settings and built into a plugin.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::SettingsFile;
use crate::model::{Digest, Name};
use crate::store::Folders;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MovedHook {
    pub name: Name,
    pub settings: PathBuf,
    /// `None` for one of the user's own hooks.
    pub project: Option<PathBuf>,
    pub native: NativeEntry,
}

impl MovedHook {
    /// Where the plugin that was built from its script is.
    pub fn plugin_path(&self, folders: &Folders) -> PathBuf {
        let of_project = |root: &PathBuf| Digest::of(root.as_os_str().as_encoded_bytes()).short().to_string();
        let folder = self.project.as_ref().map_or("user".into(), of_project);
        folders.adopted().join(folder).join(format!("{}.wasm", self.name))
    }

    /// The folder of its project, if that does not exist.
    pub fn missing_project(&self) -> Option<&Path> {
        self.project.as_deref().filter(|root| !root.exists())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeEntry {
    pub event: String,
    pub matcher: Option<String>,
    /// As it was written.
    pub entry: Value,
}

impl NativeEntry {
    fn is_in(&self, settings: &SettingsFile) -> bool {
        settings.entries().iter().any(|found| {
            (&found.event, &found.matcher) == (&self.event, &self.matcher)
                && settings.json().pointer(&found.pointer) == Some(&self.entry)
        })
    }

    /// Puts it into a settings file, in a group of its own, unless it is there.
    pub fn add_to(&self, settings: &mut SettingsFile) -> Result<()> {
        if self.is_in(settings) {
            return Ok(());
        }
        let group = match &self.matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [self.entry] }),
            None => json!({ "hooks": [self.entry] }),
        };
        settings.add(&self.event, &group).map(drop)
    }
}
