//! The throwaway home and project in which a case runs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::Case;
use crate::author::toolchain;
use crate::hook::{Grants, paths};
use crate::store::{Folders, files};

/// How a case writes the stage's paths.
pub const PROJECT: &str = "{project}";
pub const HOME: &str = "{home}";

pub struct Stage {
    pub home: PathBuf,
    pub project: PathBuf,
    _folder: TempDir,
}

impl Stage {
    pub fn new(folders: &Folders) -> Result<Self> {
        // Guards take what is under /tmp for disposable, and no grant writes inside our own folders.
        let parent = folders.data().with_file_name("hookcell-cases");
        let folder = files::make_private_folder(&parent).and_then(|()| TempDir::with_prefix_in("run", &parent));
        let folder = folder.with_context(|| format!("cannot make a folder in {}", parent.display()))?;
        let home = files::real_path(folder.path()).join("home");
        Ok(Self { project: home.join("project"), home, _folder: folder })
    }

    /// Fills in the stage's paths, in TOML or JSON.
    pub fn fill(&self, written: &str) -> String {
        written.replace(PROJECT, &self.project.to_string_lossy()).replace(HOME, &self.home.to_string_lossy())
    }

    /// The reverse of [`Self::fill`].
    pub fn unfill(&self, text: &str) -> String {
        text.replace(&*self.project.to_string_lossy(), PROJECT).replace(&*self.home.to_string_lossy(), HOME)
    }

    pub(super) fn transcript(&self) -> PathBuf {
        self.home.join(".claude/projects/project/session.jsonl")
    }

    pub(super) fn event_fields(&self) -> Map<String, Value> {
        Map::from_iter([("session_id".into(), json!("session")), ("cwd".into(), json!(self.project))])
    }

    /// Clears away the last case, and lays out this one's files.
    pub fn set(&self, case: &Case, grants: &Grants) -> Result<()> {
        if self.home.exists() {
            fs::remove_dir_all(&self.home)?;
        }
        fs::create_dir_all(self.project.join(".git"))?;
        for (written, content) in &case.files {
            match self.path(written)? {
                folder if written.ends_with('/') => fs::create_dir_all(folder)?,
                file => toolchain::write(&file, content)?,
            }
        }
        if let Some(transcript) = &case.transcript {
            toolchain::write(&self.transcript(), transcript)?;
        }
        for (written, target) in &case.links {
            let link = self.path(written)?;
            fs::create_dir_all(link.parent().unwrap_or(&link))?;
            symlink(target, link).with_context(|| format!("cannot make the link {written}"))?;
        }
        // Asking gives nothing, so testing a plugin must not open the real disk to it.
        for granted in grants.read.iter().chain(&grants.write) {
            self.path(granted).context("set a `grant` for the case that stays inside")?;
        }
        case.expect.files.keys().try_for_each(|written| self.path(written).map(drop)).context("in `expect.files`")
    }

    /// A path in the project, or with `~/` in the home folder.
    pub(super) fn path(&self, written: &str) -> Result<PathBuf> {
        let path = paths::normal(&paths::absolute(written, &self.project, &self.home));
        ensure!(files::real_path(&path).starts_with(&self.home), "{written} is outside the case's throwaway home");
        Ok(path)
    }
}
