//! What a grant withholds even though it lies inside it.

use std::path::{Path, PathBuf};

use super::Location;
use super::layout::Layout;
use crate::capability::Call;
use crate::hook::paths;
use crate::hook::sensitive::{self, PathList};
use crate::platform::{KERNEL_FOLDERS, installed_path};
use crate::store::files::real_path;

pub struct Policy {
    withheld: [PathList<'static>; 2],
    own_folders: [PathBuf; 4],
    /// The links among the user's and the project's dotfiles, with their targets: a secret may be known by either name.
    dotfile_links: Vec<(PathBuf, PathBuf)>,
}

impl Policy {
    pub fn new(call: &Call, layout: &Layout) -> Self {
        let mut dotfile_links = Vec::new();
        for folder in [&layout.home, &layout.root] {
            find_links(folder, true, &mut dotfile_links);
        }
        Self {
            withheld: [sensitive::secret_paths(), PathList::parse(paths::PRIVATE)],
            own_folders: call.scene.folders.all().map(|folder| real_path(&folder)),
            dotfile_links,
        }
    }

    /// Whether a read grant leaves this out. The names in a path that the user granted do not count.
    pub fn withholds(&self, location: &Location, layout: &Layout) -> bool {
        if layout.vouched.contains(&location.path) {
            return false;
        }
        let is_secret = |name: &PathBuf| {
            let vouched =
                layout.vouched.iter().filter(|base| name.starts_with(base)).max_by_key(|base| base.as_os_str().len());
            let base = vouched.map_or(Path::new(""), PathBuf::as_path);
            self.own_folders.iter().any(|own| name.starts_with(own) && !base.starts_with(own))
                || self
                    .withheld
                    .iter()
                    .any(|list| list.find_below(&base.to_string_lossy(), &name.to_string_lossy()).is_some())
        };
        is_kernel_view(&location.path) || self.names_of(location).iter().any(is_secret)
    }

    /// Whether no write grant reaches this, whatever was granted.
    pub fn protects(&self, location: &Location, call: &Call) -> bool {
        let protected = [sensitive::hook_settings_paths(), sensitive::start_up_paths()];
        let is_listed = |name: &PathBuf| {
            self.withheld.iter().chain(&protected).any(|list| list.find(&name.to_string_lossy()).is_some())
        };
        let mut own_files = call.scene.plugin_files.iter().map(|file| real_path(file)).chain(installed_path());
        is_kernel_view(&location.path)
            || self.own_folders.iter().any(|own| location.path.starts_with(own))
            || self.names_of(location).iter().any(is_listed)
            || own_files.any(|own| own.as_os_str().eq_ignore_ascii_case(&location.path))
            || self.leads_to_dotfiles(&location.path)
    }

    /// Whether this is a link by which a dotfile is found. Removing `.claude` would drop the settings behind it.
    fn leads_to_dotfiles(&self, path: &Path) -> bool {
        if !path.is_symlink() {
            return false;
        }
        let (real, mut links) = (real_path(path), self.dotfile_links.iter());
        let is_dotfile = |link: &Path| link.ancestors().take(2).any(is_hidden);
        is_hidden(path) || links.any(|(link, target)| is_dotfile(link) && target.starts_with(&real))
    }

    fn names_of(&self, location: &Location) -> Vec<PathBuf> {
        let by_dotfile = self.dotfile_links.iter().filter_map(|(link, target)| {
            Some(link.join(location.path.strip_prefix(target).ok()?).components().collect())
        });
        location.other_names.iter().cloned().chain([location.path.clone()]).chain(by_dotfile).collect()
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_kernel_view(path: &Path) -> bool {
    // Shared memory is an ordinary place for files.
    KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/dev/shm")
}

/// Finds the links in `folder`, and from the `top` also those in its hidden folders.
fn find_links(folder: &Path, top: bool, links: &mut Vec<(PathBuf, PathBuf)>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (Ok(kind), name) = (entry.file_type(), entry.file_name()) else { continue };
        if kind.is_symlink() {
            links.push((entry.path(), real_path(&entry.path())));
        }
        if top && !kind.is_file() && is_hidden(name.as_ref()) && name != ".git" && name != ".cache" {
            find_links(&entry.path(), false, links);
        }
    }
}
