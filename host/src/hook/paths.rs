//! Arithmetic on paths, which never looks at the disk.

use std::path::{Component, Path, PathBuf};

/// What a grant withholds besides secrets. A repository holds whatever was once committed, and sometimes tokens. Our
/// own folders are named here as well as by their real paths, for filesystems that ignore case.
pub const PRIVATE: &str = ".git\n.config/hookcell\n.cache/hookcell\n.local/share/hookcell";

/// `written` as an absolute path: `~` is `home`, and a relative path starts at `base`.
pub fn absolute(written: &str, base: &Path, home: &Path) -> PathBuf {
    match Path::new(written).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => base.join(written),
    }
}

/// `path` with `.` and `..` folded away.
pub fn normal(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = folded.pop(),
            other => folded.push(other),
        }
    }
    folded
}
