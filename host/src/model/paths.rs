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

/// The reverse of [`absolute`]: `path` as a config file would have it.
pub fn written(path: &Path, root: &Path, home: &Path) -> String {
    let written = match (path.strip_prefix(root), path.strip_prefix(home)) {
        (Ok(inside), _) if inside.as_os_str().is_empty() => ".".into(),
        // A folder called `~` must not be taken for the home folder.
        (Ok(inside), _) if inside.starts_with("~") => Path::new(".").join(inside),
        (Ok(inside), _) => inside.into(),
        (_, Ok(inside)) => Path::new("~").join(inside),
        _ => path.into(),
    };
    written.to_string_lossy().into()
}
