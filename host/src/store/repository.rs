//! Which git repository a folder belongs to, read from its files.

use std::path::{Path, PathBuf};

use super::files;

/// A `.git` file, and git's pointer back to it, hold one path.
const MAX_POINTER_BYTES: u64 = 8 << 10;

pub fn nearest_with<'a>(name: &str, start: &'a Path) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(name).exists())
}

/// What else belongs to the project at the real path `root`: its repository, and the worktree that `cwd` is in.
pub fn folders_with(root: &Path, cwd: &Path) -> Vec<PathBuf> {
    let repository = match Worktree::around(root) {
        Some(worktree) => Some(worktree.repository),
        None => nearest_with(".git", root).map(|top| top.join(".git")),
    };
    let mut folders = Vec::from_iter(repository);
    if !cwd.starts_with(root)
        && let Some(other) = Worktree::around(&files::real_path(cwd))
        && folders.contains(&other.repository)
    {
        folders.push(other.top);
    }
    folders
}

/// A linked worktree of a repository.
pub struct Worktree {
    top: PathBuf,
    main: PathBuf,
    /// The `.git` folder that all of its worktrees share.
    repository: PathBuf,
}

impl Worktree {
    /// The one that the real path `folder` lies in. Any folder can hold a `.git` file that names a repository, so
    /// it counts only if that repository names it too.
    pub fn around(folder: &Path) -> Option<Self> {
        let top = nearest_with(".git", folder)?;
        let pointer = top.join(".git");
        let record = follow(&pointer, "gitdir: ")?;
        let repository = record.parent().filter(|all| all.ends_with("worktrees"))?.parent()?;
        // A bare repository has no main tree, so a path that is no one's project stands for it.
        let main = if repository.ends_with(".git") { repository.parent()?.into() } else { repository.join(".git") };
        if follow(&record.join("gitdir"), "")? != pointer {
            return None;
        }
        Some(Self { top: top.into(), main, repository: repository.into() })
    }

    /// False for a worktree of a bare repository.
    pub fn has_main_tree(&self) -> bool {
        self.repository.ends_with(".git")
    }

    /// The same folder in the main tree.
    pub fn counterpart(&self, folder: &Path) -> Option<PathBuf> {
        Some(self.main.join(folder.strip_prefix(&self.top).ok()?).components().collect())
    }
}

/// The real path that a file names after `prefix`.
pub fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = String::from_utf8(files::read(file, MAX_POINTER_BYTES).ok()?).ok()?;
    Some(files::real_path(&file.parent()?.join(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']))))
}
