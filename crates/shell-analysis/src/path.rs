//! Paths as text. They may hold shell patterns and unknown parts, and nothing here looks at a disk.

use crate::text::{DOWNLOADED, SOME_NAME, UNKNOWN, has_stand_in, pieces};

/// No system call takes a longer path.
pub const MAX_LENGTH: usize = 4096;
const MAX_NAME_LENGTH: usize = 255;

pub fn is_too_long(path: &str) -> bool {
    path.len() > MAX_NAME_LENGTH && (path.len() > MAX_LENGTH || names(path).any(|name| name.len() > MAX_NAME_LENGTH))
}

/// Whether the working folder has no part in where it leads.
pub fn is_rooted(path: &str) -> bool {
    path.starts_with('/') || path.starts_with(UNKNOWN)
}

/// `path` as seen from `folder`, with no `.` or `..`. It starts with `/` unless its start is unknown.
pub fn resolve(folder: &str, path: &str) -> String {
    let path = if has_stand_in(path) { &path.replace(DOWNLOADED, UNKNOWN) } else { path };
    let folder = if is_rooted(path) { "" } else { folder };
    let mut resolved = String::with_capacity(folder.len() + path.len() + 1);
    resolved.push_str(folder.trim_end_matches('/'));
    for name in names(path) {
        match name {
            "." => {}
            ".." => resolved.truncate(resolved.rfind('/').unwrap_or(resolved.len())),
            _ if resolved.is_empty() && path.starts_with(UNKNOWN) => resolved.push_str(name),
            _ => {
                resolved.push('/');
                resolved.push_str(name);
            }
        }
    }
    if resolved.is_empty() { "/".into() } else { resolved }
}

/// A path on another machine or in a container: its names are known, and its place is none of ours.
pub fn elsewhere(path: &str) -> String {
    resolve(SOME_NAME, path.trim_start_matches('/'))
}

pub fn expand_home(path: &str, home: &str) -> String {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => [home, rest].concat(),
        _ => path.into(),
    }
}

pub fn names(path: &str) -> impl Iterator<Item = &str> + Clone {
    pieces(path, b'/')
}

pub fn file_name(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    let start = trimmed.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
    if trimmed.is_empty() { path } else { &trimmed[start..] }
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => ".",
    }
}

/// What is left of `path` below `folder`, which is empty if they are the same.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn is_in_any(folders: &[&str], path: &str) -> bool {
    folders.iter().any(|folder| below(folder, path).is_some())
}

/// `folder` for `folder/*`, since taking everything in a folder is as good as taking the folder.
pub fn whole_folder(mut path: &str) -> &str {
    while matches!(file_name(path), "*" | "**" | "*.*") && path.contains('/') {
        path = parent(path);
    }
    path
}

/// Whether the shell pattern `tree` matches `path` or a folder above it.
pub fn covers(tree: &str, path: &str) -> bool {
    let mut inner = names(path);
    names(tree).all(|pattern| {
        inner.next().is_some_and(|name| {
            name == pattern
                || (hookcell_glob::matches(pattern, name) && name.starts_with('.') == pattern.starts_with('.'))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_dots_without_leaving_the_root() {
        assert_eq!(resolve("/a/b", "../c/./d/"), "/a/c/d");
        assert_eq!(resolve("/a", "../../.."), "/");
        assert_eq!(resolve("/", "etc"), "/etc");
        assert_eq!(resolve("/a", &format!("{UNKNOWN}/b/../..")), UNKNOWN);
    }

    #[test]
    fn a_star_covers_no_hidden_name() {
        assert!(covers("/a/.*", "/a/.git/objects") && covers("/*", "/a/b") && covers("/", "/a"));
        assert!(!covers("/a/*t", "/a/.git") && !covers("/a/b/c", "/a/b"));
    }
}
