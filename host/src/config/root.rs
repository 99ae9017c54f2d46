use std::path::{Path, PathBuf};

use crate::store::CONFIG_FILE;

/// The project that `start` lies in: people start agents in subfolders.
pub fn project_root(start: &Path) -> PathBuf {
    let nearest_with = |name| start.ancestors().find(|folder| folder.join(name).exists());
    nearest_with(CONFIG_FILE).or_else(|| nearest_with(".git")).unwrap_or(start).into()
}
