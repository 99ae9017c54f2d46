//! The throwaway home and project in which a case runs.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::builder::toolchain;
use crate::model::paths;
use crate::store::captures::{HOME, PROJECT};
use crate::store::{Folders, files};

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

    /// Clears away the last case, and leaves an empty project.
    pub(super) fn clear(&self) -> Result<()> {
        if self.home.exists() {
            fs::remove_dir_all(&self.home)?;
        }
        Ok(fs::create_dir_all(self.project.join(".git"))?)
    }

    /// Writes a file and its folders. A path that ends in `/` is only a folder.
    pub(super) fn add_file(&self, written: &str, content: &str) -> Result<()> {
        let path = self.path(written)?;
        if written.ends_with('/') { Ok(fs::create_dir_all(path)?) } else { toolchain::write(&path, content) }
    }

    pub(super) fn add_transcript(&self, content: &str) -> Result<()> {
        toolchain::write(&self.transcript(), content)
    }

    pub(super) fn add_link(&self, written: &str, target: &str) -> Result<()> {
        let link = self.path(written)?;
        fs::create_dir_all(link.parent().unwrap_or(&link))?;
        files::make_link(target.as_ref(), &link).with_context(|| format!("cannot make the link {written}"))
    }

    /// A path in the project, or with `~/` in the home folder.
    pub(super) fn path(&self, written: &str) -> Result<PathBuf> {
        let path = paths::normal(&paths::absolute(written, &self.project, &self.home));
        ensure!(files::real_path(&path).starts_with(&self.home), "{written} is outside the case's throwaway home");
        Ok(path)
    }
}
