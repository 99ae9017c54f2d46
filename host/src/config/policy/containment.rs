//! Whether a path lies in a folder that the policy names, both as it is written and where its links lead.

use std::path::{Path, PathBuf};

use crate::model::paths;
use crate::model::sensitive::{self, PathList};
use crate::store::BaseFolders;
use crate::store::files::real_path;

pub fn contains(folder: &str, path: &Path, bases: &BaseFolders) -> bool {
    holds_through_links(&absolute(folder, bases), path, |folder, path| path.starts_with(folder))
}

/// Whether a grant of `folder` gives all that one of `written` does. Granting a secret by name opens it, which
/// granting the folder around it does not.
pub fn is_granted_by(folder: &str, written: &str, bases: &BaseFolders) -> bool {
    holds_through_links(&absolute(folder, bases), &absolute(written, bases), |folder, path| {
        let (base, whole) = (folder.to_string_lossy(), path.to_string_lossy());
        let withheld = [sensitive::secret_paths(), PathList::parse(paths::PRIVATE)];
        path.starts_with(folder) && withheld.iter().all(|list| list.find_below(&base, &whole).is_none())
    })
}

pub fn absolute(written: &str, bases: &BaseFolders) -> PathBuf {
    paths::normal(&paths::absolute(written, bases.root, bases.home))
}

fn holds_through_links(folder: &Path, path: &Path, test: impl Fn(&Path, &Path) -> bool) -> bool {
    // Resolving both paths takes a system call for each of their names, and most have no link to resolve.
    let is_direct = || {
        let mut below = path.ancestors().take_while(|above| *above != folder);
        below.all(|name| name.file_name().is_some() && !name.is_symlink())
    };
    folder == path || test(folder, &paths::normal(path)) && (is_direct() || test(&real_path(folder), &real_path(path)))
}
