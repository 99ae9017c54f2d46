//! The name under which agents start hookcell. It must outlast an upgrade, and no project may be able to redirect it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::{CONFIG_FILE, Folders, files, permissions};
use crate::model::paths;
use crate::platform::installed_path;

pub const NAME: &str = "hookcell";
/// The links that version managers such as mise keep beside the folders of the versions.
const MOVING_NAMES: [&str; 2] = ["latest", "current"];
/// What lies here goes with the process, the login or the next garbage collection.
const PASSING_FOLDERS: [&str; 5] = ["/proc", "/dev", "/run/user", "/nix/store", "/gnu/store"];
/// A folder that has one of these is a project.
const PROJECT_MARKS: [&str; 3] = [".git", ".claude", CONFIG_FILE];

/// Where an agent is to find this program.
pub struct Program {
    pub path: PathBuf,
    /// The rest of `path`, if it is to be written from the home folder.
    pub in_home: Option<PathBuf>,
    /// The file that `path` is to be a copy of, as it has no lasting name of its own.
    original: Option<PathBuf>,
}

impl Program {
    /// For one user's settings. `root` is the project around the current folder.
    pub fn for_this_user(folders: &Folders, root: &Path) -> Result<Self> {
        let search = Search::new(folders, root)?;
        let (path, original) = match search.lasting_names().next() {
            Some(name) => (name, None),
            None if search.is_lasting(&search.real) => (search.real.clone(), None),
            None => (folders.data().join("bin").join(NAME), Some(search.real.clone())),
        };
        let in_home = [&folders.home, &search.home].into_iter().find_map(|home| path.strip_prefix(home).ok());
        // Some containers have `/` for a home, which says nothing of where the program is on another machine.
        let in_home = in_home.filter(|_| search.home.parent().is_some()).map(Path::to_owned);
        Ok(Self { path, in_home, original })
    }

    /// For managed settings. Only root, and whoever can replace the program anyway, may be able to redirect its name.
    pub fn for_every_user(folders: &Folders, root: &Path) -> Result<Self> {
        let search = Search::new(folders, root)?;
        let is_shared = |folder: &Path| {
            permissions::is_owned_by_root_or_like(folder, &search.real) && !permissions::others_cannot_execute(folder)
        };
        let name =
            search.lasting_names().find(|name| folders_of_links(name).iter().all(|it| it.ancestors().all(is_shared)));
        Ok(Self { path: name.unwrap_or_else(|| search.real.clone()), in_home: None, original: None })
    }

    /// Makes `path` lead to this program, where it is a copy. This must come before any settings name it.
    pub fn put_in_place(&self) -> Result<()> {
        let Some(original) = &self.original else { return Ok(()) };
        if files::is_same_file(original, &self.path) {
            return Ok(());
        }
        let draft = self.path.with_extension("new");
        let keep = || {
            files::make_private_folder(draft.parent().unwrap_or(&draft))?;
            let _ = fs::remove_file(&draft);
            fs::hard_link(original, &draft).or_else(|_| fs::copy(original, &draft).map(drop))?;
            fs::File::open(&draft)?.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        keep().with_context(|| format!("cannot copy hookcell to {}", self.path.display()))
    }

    pub fn path_as_text(&self) -> Result<&str> {
        self.path.to_str().context("hookcell's own path is not UTF-8; move it")
    }
}

/// The real paths against which a name is judged.
struct Search {
    /// The running program.
    real: PathBuf,
    home: PathBuf,
    root: PathBuf,
}

impl Search {
    fn new(folders: &Folders, root: &Path) -> Result<Self> {
        let [real, home, root] = [&installed_path()?, &folders.home, root].map(files::real_path);
        Ok(Self { real, home, root })
    }

    /// The best comes first. A version manager's shim is none: it is another file, and a project picks what it starts.
    fn lasting_names(&self) -> impl Iterator<Item = PathBuf> {
        let started_as = env::args_os().next().map(PathBuf::from).filter(|name| name.iter().count() > 1);
        let mut names = Vec::from_iter(started_as.and_then(|name| std::path::absolute(name).ok()));
        names.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()).map(|folder| folder.join(NAME)));
        for folder in self.real.ancestors().skip(1) {
            let Ok(rest) = self.real.strip_prefix(folder) else { continue };
            names.extend(MOVING_NAMES.map(|name| folder.with_file_name(name).join(rest)));
        }
        names.into_iter().map(|name| paths::normal(&name)).filter(|name| {
            name.is_absolute()
                && name.ends_with(NAME)
                && files::real_path(name) == self.real
                && self.is_lasting(name)
                && !folders_of_links(name).iter().any(|folder| self.can_strangers_change(folder))
        })
    }

    fn is_lasting(&self, name: &Path) -> bool {
        let own_part = name.strip_prefix(&self.home).unwrap_or(name).as_os_str().as_encoded_bytes();
        let has_version = own_part.windows(3).any(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9']));
        !has_version && !PASSING_FOLDERS.iter().any(|folder| name.starts_with(folder))
    }

    /// Whether a project or another user can change the links in `folder`. A repository that holds the program
    /// itself, as Homebrew's does, gains nothing by that, and one that holds the home folder is the user's own.
    fn can_strangers_change(&self, folder: &Path) -> bool {
        let is_project = |it: &Path| it == self.root || PROJECT_MARKS.iter().any(|mark| it.join(mark).exists());
        let mut apart = folder.ancestors().filter(|it| !self.real.starts_with(it) && !self.home.starts_with(it));
        permissions::anyone_can_write(folder) || apart.any(|it| is_project(it) || permissions::anyone_can_write(it))
    }
}

/// The real folder of each link that is followed on the way to `path`, which must exist.
fn folders_of_links(path: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for link in path.ancestors() {
        if let (Ok(target), Some(folder)) = (link.read_link(), link.parent()) {
            let folder = files::real_path(folder);
            folders.extend(folders_of_links(&folder.join(target).components().collect::<PathBuf>()));
            folders.push(folder);
        }
    }
    folders
}
