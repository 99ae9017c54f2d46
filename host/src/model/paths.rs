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
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        // A folder called `~` must not be taken for the home folder.
        Ok(inside) if inside.starts_with("~") => format!("./{}", inside.display()),
        Ok(inside) => inside.display().to_string(),
        Err(_) => written_from_home(path, home),
    }
}

/// `path` as a config file would have it, to mean the same in every project.
pub fn written_from_home(path: &Path, home: &Path) -> String {
    match path.strip_prefix(home) {
        Ok(inside) => Path::new("~").join(inside).display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// How a path ends, as it was written. Only a folder can have one that does not end in a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Name,
    Slash,
    /// `.` or `..`, which lead to a folder and are not its name.
    Dots,
}

impl Tail {
    pub fn of(path: &Path) -> Self {
        let written = path.as_os_str().as_encoded_bytes();
        match written.rsplit(|&byte| byte == b'/').find(|name| !name.is_empty()) {
            Some(b"." | b"..") => Self::Dots,
            _ if written.ends_with(b"/") => Self::Slash,
            _ => Self::Name,
        }
    }
}
