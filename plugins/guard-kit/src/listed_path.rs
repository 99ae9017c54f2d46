//! A path in the config that starts at the project, `~` or `/`.

use hookcell_glob::{matches, matches_name};
use hookcell_sdk::sensitive::folded;
use shell_analysis::{FileAccess, path};

const ANY_DEPTH: &str = "**";

/// An absolute path whose names are globs. Unlike a shell's, they match hidden names too.
pub struct ListedPath(pub(crate) String);

impl ListedPath {
    /// Whether the access is to this path or something in it, in any spelling, or removes a folder above it.
    pub fn is_reached_by(&self, access: &FileAccess) -> bool {
        let has_any_depth = path::names(&self.0).any(|name| name == ANY_DEPTH);
        let is_match = |listed: &str, name: &str| {
            // The command may have a glob too. Beside `**`, a bare `*` would match in every folder.
            let expands_to_it = path::covers(name, listed) && !(has_any_depth && name == "*");
            expands_to_it || matches_name(listed, name) || matches_name(listed, &folded(name))
        };
        self.holds_by(&access.path, is_match) || (access.action.removes() && self.lies_in(&access.path))
    }

    /// Whether `path` is this path or lies in it, as it is spelled.
    pub fn holds(&self, path: &str) -> bool {
        self.holds_by(path, |listed, name| listed == name || matches(listed, name))
    }

    /// Whether the shell pattern `tree` is a folder that this path names on its way. What `**` stands for, only the
    /// disk could tell.
    fn lies_in(&self, tree: &str) -> bool {
        let mut listed = path::names(&self.0);
        path::names(tree).all(|name| {
            listed.next().is_some_and(|listed| {
                path::covers(name, listed)
                    || (listed != ANY_DEPTH && listed != "*" && matches_name(listed, &folded(name)))
            })
        })
    }

    fn holds_by(&self, path: &str, is_match: impl Fn(&str, &str) -> bool) -> bool {
        let (mut listed, mut names) = (path::names(&self.0), path::names(path));
        // After a mismatch the latest `**` takes one more name. Earlier ones never need to.
        let mut at_stars = None;
        while let Some(wanted) = listed.next() {
            if wanted == ANY_DEPTH {
                at_stars = Some((listed.clone(), names.clone()));
                continue;
            }
            let Some(name) = names.next() else { return false };
            if !is_match(wanted, name) {
                let Some((after_stars, untaken)) = &mut at_stars else { return false };
                untaken.next();
                (listed, names) = (after_stars.clone(), untaken.clone());
            }
        }
        true
    }
}
