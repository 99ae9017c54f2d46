//! A project, and how its `hookcell.toml` stands to what the user approved. An untrusted file is compared, and never
//! parsed.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::{Approval, ConfigFile};
use crate::model::Source;
use crate::plugin::Plugins;
use crate::store::repository::{Worktree, nearest_with};
use crate::store::{CONFIG_FILE, Folders, files};

#[derive(Debug)]
pub struct Project {
    pub root: PathBuf,
    pub trust: Option<TrustRecord>,
    /// An untrusted `hookcell.toml`: the root's own, or one in a subfolder of a trusted project.
    pub untrusted_file: Option<PathBuf>,
}

#[derive(Debug)]
pub struct TrustRecord {
    /// The path under which a new approval is kept. What is approved in a worktree never changes its main checkout.
    pub key: PathBuf,
    /// Whose approval this is, if the project is a worktree that has none of its own.
    pub main_checkout: Option<PathBuf>,
    pub approval: Result<Approval>,
}

/// An approval, with its file parsed.
pub(super) struct Approved<'a> {
    pub approval: &'a Approval,
    pub file: ConfigFile,
}

/// A way in which a project differs from what runs.
#[derive(Debug)]
pub enum Drift {
    Untrusted(PathBuf),
    /// Its `hookcell.toml` or one of its plugins.
    Changed(PathBuf),
    Deleted(MissingFile),
}

#[derive(Debug)]
pub struct MissingFile {
    path: PathBuf,
    /// Whether the approval is that of another checkout.
    is_inherited: bool,
}

impl Project {
    /// The nearest folder at or above `start` that is trusted, else that has a `hookcell.toml` or is a git root:
    /// people start agents in subfolders.
    pub fn find(folders: &Folders, start: &Path) -> Self {
        // An agent may be started among the other layers' files.
        let has_file = |folder: &&Path| {
            folder.join(CONFIG_FILE).exists() && **folder != folders.config() && *folder != folders.managed()
        };
        if let Some((root, trust)) = nearest_trusted(folders, start) {
            let nearer = start.ancestors().take_while(|folder| folder.starts_with(&root) && *folder != root);
            let untrusted_file = nearer.into_iter().find(has_file).map(|folder| folder.join(CONFIG_FILE));
            return Self { root, trust: Some(trust), untrusted_file };
        }
        let with_file = start.ancestors().find(has_file);
        // An untrusted file above the repository must not widen what every hook takes for the project. Of two
        // folders above `start`, the greater is the nearer.
        let root = with_file.max(nearest_with(".git", start)).unwrap_or(start).into();
        Self { root, trust: None, untrusted_file: with_file.map(|folder| folder.join(CONFIG_FILE)) }
    }

    /// The project around the current folder.
    pub fn here(folders: &Folders) -> Result<Self> {
        Ok(Self::find(folders, &env::current_dir()?))
    }

    /// The path under which the first approval of `folder` is kept, which a bare repository's worktrees share.
    pub fn key_of(folder: &Path) -> PathBuf {
        let real = files::real_path(folder);
        let of_bare = Worktree::around(&real).filter(|worktree| !worktree.has_main_tree());
        of_bare.and_then(|worktree| worktree.counterpart(&real)).unwrap_or(real)
    }

    /// What was approved, if the project is trusted.
    pub(super) fn approved(&self) -> Result<Option<Approved<'_>>> {
        let Some(trust) = &self.trust else { return Ok(None) };
        let approval = trust.approval.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let file = approval.file(&self.root).context("the approved copy is damaged; run `hookcell trust` again")?;
        Ok(Some(Approved { approval, file }))
    }

    /// How the project differs from what was `approved`.
    pub(super) fn drift(&self, approved: Option<&Approved>, plugins: &Plugins) -> Option<Drift> {
        if let Some(file) = &self.untrusted_file {
            return Some(Drift::Untrusted(file.clone()));
        }
        approved.and_then(|approved| drift(approved, self.main_checkout().is_some(), plugins))
    }

    /// The checkout whose approval this worktree runs under.
    pub fn main_checkout(&self) -> Option<&Path> {
        self.trust.as_ref()?.main_checkout.as_deref()
    }

    /// The folder of the `hookcell.toml` that a command here is about.
    pub fn config_folder(&self) -> &Path {
        self.untrusted_file.as_deref().and_then(Path::parent).unwrap_or(&self.root)
    }
}

impl Drift {
    pub fn describe(&self) -> String {
        match self {
            Self::Untrusted(file) => format!("{} is not trusted, so its hooks do not run", file.display()),
            Self::Changed(file) => format!("{} has changed, and the hooks run as last approved", file.display()),
            Self::Deleted(MissingFile { path, is_inherited: true }) => {
                format!("this worktree has no {}, and the hooks run as approved for the main checkout", path.display())
            }
            Self::Deleted(file) => format!("{} is gone, and its hooks run as last approved", file.path.display()),
        }
    }

    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Untrusted(_) | Self::Changed(_) => "`hookcell trust`, run in its folder, shows what it asks for",
            Self::Deleted(MissingFile { is_inherited: true, .. }) => {
                "Copy the main checkout's hookcell.toml here, or merge the branch that has it"
            }
            Self::Deleted(_) => "`hookcell trust --revoke` drops them",
        }
    }
}

fn nearest_trusted(folders: &Folders, start: &Path) -> Option<(PathBuf, TrustRecord)> {
    let own_record = |key: &Path, approval| TrustRecord { key: key.into(), main_checkout: None, approval };
    let trust_in = |key: &Path| Some(own_record(key, Approval::read(folders, key)?));
    // Most agents start at the root, and many users trust no project. Neither needs the search below.
    if let Some(trust) = trust_in(start) {
        return Some((start.into(), trust));
    }
    if !folders.trust().exists() {
        let error =
            files::ensure_not_dangling(&folders.trust()).context("cannot tell which projects you trust").err()?;
        return Some((start.into(), own_record(start, Err(error))));
    }
    let real = files::real_path(start);
    let worktree = Worktree::around(&real);
    let shared = |folder: &Path| {
        let worktree = worktree.as_ref()?;
        let trust = trust_in(&worktree.counterpart(folder)?)?;
        if !worktree.has_main_tree() {
            return Some(trust);
        }
        Some(TrustRecord { key: folder.into(), main_checkout: Some(trust.key), approval: trust.approval })
    };
    let (root, trust) = real.ancestors().find_map(|it| Some((it, trust_in(it).or_else(|| shared(it))?)))?;
    // Events name their files through the same links as `start` does.
    let as_written = || start.ancestors().find(|folder| files::real_path(folder) == root);
    let root = if real == start { root } else { as_written().unwrap_or(root) };
    Some((root.into(), trust))
}

fn drift(approved: &Approved, is_inherited: bool, plugins: &Plugins) -> Option<Drift> {
    let Approved { approval, file: approved } = approved;
    match files::read_text(&approved.path) {
        Ok(None) => return Some(Drift::Deleted(MissingFile { path: approved.path.clone(), is_inherited })),
        Ok(Some(text)) if approval.has_text(&text) => {}
        _ => return Some(Drift::Changed(approved.path.clone())),
    }
    let mut unpinned = approved.content.hooks.iter().filter(|(_, entry)| entry.get_ref().sha256.is_none());
    unpinned.find_map(|(name, entry)| match approved.source_of(name, entry.get_ref(), plugins.folders) {
        Source::File(path) if plugins.has_changed(&path, approval.plugins.get(name)?) => Some(Drift::Changed(path)),
        _ => None,
    })
}
