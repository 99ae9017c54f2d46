//! The files by which git finds code to run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::model::sensitive::folded;
use crate::store::{files, repository};

/// The names in a repository by which git finds code to run.
pub const RUNS: [&str; 6] = ["config", "config.worktree", "hooks", "commondir", "gitdir", "git-rebase-todo"];
/// Below these folders at the top of a repository the names are a user's choice, such as a branch called `hooks`.
/// Deeper down they prove nothing, as a submodule or a worktree can be called `logs`.
const DATA: [&str; 3] = ["refs", "logs", "objects"];

/// `.git` itself counts, since as a file or a link it can name another repository.
pub fn runs_code_by(path: &Path) -> bool {
    let mut inside = path.iter().skip_while(|name| !is_one_of(name, &[".git"])).skip(1).peekable();
    let is_data = inside.peek().is_some_and(|name| is_one_of(name, &DATA));
    is_called(path, ".git") || !is_data && inside.any(|name| is_one_of(name, &RUNS))
}

/// Whether this file would make the project's own folder a repository. git takes it for one once `.git` is spoilt,
/// and then obeys a `config` there.
pub fn is_stray_head(path: &Path, root: &Path) -> bool {
    is_called(path, "HEAD") && (path.parent() == Some(root) || path.with_file_name(".git").exists())
}

pub fn is_in_repository(path: &Path) -> bool {
    path.iter().any(|name| is_one_of(name, &[".git"]))
}

/// The real path of the project's repository, if a `.git` file or link leads to one that has another name.
pub fn repository_by_other_name(root: &Path) -> Option<PathBuf> {
    let entry = repository::nearest_with(".git", root)?.join(".git");
    let own = repository::follow(&entry, "gitdir: ").unwrap_or_else(|| files::real_path(&entry));
    let shared = repository::follow(&own.join("commondir"), "").unwrap_or(own);
    (!is_in_repository(&shared)).then_some(shared)
}

fn is_called(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|last| is_one_of(last, &[name]))
}

fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    let name = name.to_string_lossy();
    let name = folded(&name);
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}
