//! The record of what a user approved in a project. It holds the file's whole text, so that nothing in the project is
//! needed to go on guarding it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ConfigFile;
use crate::model::{Digest, Hook, Layer, Mode, Name, Unusable, text};
use crate::plugin::Plugins;
use crate::store::repository::nearest_with;
use crate::store::{CONFIG_FILE, Folders, files};

const FORMAT: u32 = 1;
/// Room for the largest config file with every byte escaped.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    format: u32,
    /// The project's real path. Worktrees share the record of their main tree, unless they have their own.
    pub project: PathBuf,
    /// The text of its `hookcell.toml`.
    pub config: String,
    /// The digest of each hook's plugin, whose bytes are pinned in the data folder. Builtins have none.
    pub plugins: IndexMap<Name, Digest>,
}

impl Approval {
    pub fn new(project: PathBuf, config: String, plugins: IndexMap<Name, Digest>) -> Self {
        Self { format: FORMAT, project, config, plugins }
    }

    /// `None` if the project is not trusted. A record that cannot be read is an error, or its hooks would be dropped.
    pub(super) fn read(folders: &Folders, project: &Path) -> Option<Result<Self>> {
        let path = Self::path(folders, project);
        let bytes = files::read_if_listed(&path, MAX_BYTES).transpose()?;
        let record = bytes.map_err(Into::into).and_then(|bytes| Self::parse(&bytes)).and_then(|record| {
            ensure!(record.project == project, "it is for {}", record.project.display());
            Ok(record)
        });
        Some(record.with_context(|| unusable(&path)))
    }

    /// The record of each trusted project.
    pub fn all(folders: &Folders) -> impl Iterator<Item = Result<Self>> {
        let paths = fs::read_dir(folders.trust()).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension() == Some("json".as_ref())).map(|path| {
            let record = files::read(&path, MAX_BYTES).map_err(Into::into).and_then(|bytes| Self::parse(&bytes));
            record.with_context(|| format!("the trust record {} is damaged", path.display()))
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let record: Self = serde_json::from_slice(bytes)?;
        ensure!(record.format <= FORMAT, "a newer hookcell wrote it");
        Ok(record)
    }

    /// Whether the project no longer exists. A folder that its repository's main tree lacks may be in a worktree.
    pub fn is_project_gone(&self) -> bool {
        let bare = self.project.ancestors().find(|folder| folder.ends_with(".git")).and_then(Path::parent);
        let repository = bare.map(Path::to_owned).or_else(|| Some(nearest_with(".git", &self.project)?.join(".git")));
        !self.project.exists() && !repository.is_some_and(|repository| repository.join("worktrees").is_dir())
    }

    pub fn save(&self, folders: &Folders) -> Result<()> {
        files::write_private(&Self::path(folders, &self.project), &serde_json::to_vec_pretty(self)?)
    }

    pub fn revoke(folders: &Folders, project: &Path) -> Result<()> {
        files::remove_private(&Self::path(folders, project))
    }

    /// Whether `text` is the approved file. A checkout may have given it other line endings.
    pub fn has_text(&self, text: &str) -> bool {
        self.config == text || text::without_bom(&self.config).lines().eq(text::without_bom(text).lines())
    }

    /// The approved file as if it lay in `root`.
    pub fn file(&self, root: &Path) -> Result<ConfigFile> {
        ConfigFile::parse(Layer::Project, root.join(CONFIG_FILE), &self.config)
    }

    /// The hooks of [`Self::file`], each held to its approved bytes.
    pub fn hooks(&self, mut file: ConfigFile, plugins: &Plugins) -> Vec<Hook> {
        // No bytes were approved for these, so not even a manifest may be read for them.
        file.content.hooks.retain(|_, entry| entry.get_ref().mode != Mode::Off);
        for (name, entry) in &mut file.content.hooks {
            if let Some(digest) = self.plugins.get(name) {
                entry.get_mut().sha256 = Some(digest.clone());
            }
        }
        let origin = self.project.to_string_lossy();
        let approved = |mut hook: Hook| {
            if hook.source.can_be_pinned() && !self.plugins.contains_key(&hook.name) {
                hook.plugin = Err(Unusable::Broken("its plugin was never approved; run `hookcell trust`".into()));
            }
            Hook { origin: origin.to_string(), ..hook }
        };
        file.hooks(plugins).into_iter().map(approved).collect()
    }

    fn path(folders: &Folders, project: &Path) -> PathBuf {
        folders.trust().join(format!("{}.json", Digest::of(project.as_os_str().as_encoded_bytes())))
    }
}

fn unusable(record: &Path) -> String {
    format!("this project's trust record {} is damaged; run `hookcell trust` in the project again", record.display())
}
