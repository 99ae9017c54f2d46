//! Finds the links that have a secret's or a protected file's name, as their targets need the same care.

use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::places;
use crate::store::files::real_path;
use crate::store::{Cache, Folders, tree};

/// What is in these is not the project's own, and they hold most of its folders.
const FOREIGN_FOLDERS: [&str; 8] =
    [".git", "node_modules", "vendor", ".venv", "site-packages", "__pycache__", ".cache", "target"];

/// A link among the user's or the project's dotfiles. A secret may be known by either name.
pub struct DotfileLink {
    pub name: PathBuf,
    pub target: PathBuf,
}

impl DotfileLink {
    fn at(name: PathBuf) -> Self {
        Self { target: real_path(&name), name }
    }
}

/// All links at the top of the home folder and the project and of their hidden folders, and deeper down those for
/// which `is_guarded` holds. `home` and `root` are real paths.
pub fn find(folders: &Folders, home: &Path, root: &Path, is_guarded: impl Fn(&Path) -> bool) -> Vec<DotfileLink> {
    let mut links = Vec::new();
    for entry in entries(home).chain(entries(root)) {
        if is_link(&entry) {
            links.push(DotfileLink::at(entry.path()));
        }
        if may_hold_dotfiles(&entry) {
            add_dotfiles(&entry.path(), home, &is_guarded, &mut links);
        }
    }
    // A home folder is far too large to search, and its secrets have fixed places.
    if !home.starts_with(root) {
        let named = project_links(folders, root).into_iter().filter(|name| is_guarded(name));
        links.extend(named.map(DotfileLink::at).filter(may_lead_to_secret));
    }
    links
}

/// The hooks of a call share one search.
fn project_links(folders: &Folders, root: &Path) -> Vec<PathBuf> {
    static BY_ROOT: Mutex<BTreeMap<PathBuf, Vec<PathBuf>>> = Mutex::new(BTreeMap::new());
    let search = || tree::links_below(root, &FOREIGN_FOLDERS, Cache::open(folders).ok());
    BY_ROOT.lock().unwrap_or_else(PoisonError::into_inner).entry(root.into()).or_insert_with(search).clone()
}

/// A fixture's link to the system's certificates, or back up the tree, must not withhold all of that.
fn may_lead_to_secret(DotfileLink { name, target }: &DotfileLink) -> bool {
    let is_systems = places::SYSTEM.iter().chain(&["/etc/ssl", "/etc/pki"]).any(|place| target.starts_with(place));
    !is_systems && !name.starts_with(target)
}

/// Adds the links in a hidden folder, and in the home folder those further down the way to a secret.
fn add_dotfiles(folder: &Path, home: &Path, is_guarded: &impl Fn(&Path) -> bool, links: &mut Vec<DotfileLink>) {
    const MAX_DEPTH: usize = 4;
    let depth = folder.strip_prefix(home).map_or(MAX_DEPTH, |inside| inside.iter().count());
    for entry in entries(folder) {
        let path = entry.path();
        if depth < MAX_DEPTH && entry.file_type().is_ok_and(|kind| !kind.is_file()) && is_guarded(&path) {
            add_dotfiles(&path, home, is_guarded, links);
        }
        if is_link(&entry) {
            links.push(DotfileLink::at(path));
        }
    }
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

fn is_link(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_symlink())
}

fn may_hold_dotfiles(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.file_type().is_ok_and(|kind| !kind.is_file())
        && is_hidden(name.as_ref())
        && name != ".git"
        && name != ".cache"
}
