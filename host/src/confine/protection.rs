//! The secrets and protected paths, which a grant leaves out even though they lie inside it. A plugin's file view and
//! a native program's policy both ask here.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::git;
use super::links::{self, DotfileLink, is_hidden};
use crate::model::paths;
use crate::model::sensitive::{self, PathList};
use crate::platform::{KERNEL_FOLDERS, installed_path};
use crate::store::Folders;
use crate::store::files::{real_path, real_path_in};

/// A real path, and what it was called before each link that led there.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub path: &'a Path,
    pub aliases: &'a [PathBuf],
}

impl<'a> Names<'a> {
    pub fn only(path: &'a Path) -> Self {
        Self { path, aliases: &[] }
    }
}

/// How much of `.git` a grant reaches. A plugin has no use for it, and a program may be git itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Git {
    Closed,
    Open,
}

pub struct Protection {
    pub(super) withheld: [PathList<'static>; 2],
    pub(super) unwritable: [PathList<'static>; 2],
    pub(super) own_folders: [PathBuf; 4],
    folders: Folders,
    home: PathBuf,
    root: PathBuf,
    /// The project's repository, if that is not called `.git`.
    repository: OnceLock<Option<PathBuf>>,
    dotfile_links: OnceLock<Vec<DotfileLink>>,
    plugin_files: Vec<PathBuf>,
    own_files: OnceLock<Vec<PathBuf>>,
}

impl Protection {
    /// `home` and `root` are real paths.
    pub fn new(folders: &Folders, home: &Path, root: &Path, plugin_files: &[PathBuf], git: Git) -> Self {
        let private = paths::PRIVATE.lines().filter(|&line| git == Git::Closed || line != ".git");
        Self {
            withheld: [sensitive::secret_paths(), private.collect()],
            unwritable: [sensitive::hook_settings_paths(), sensitive::start_up_paths()],
            own_folders: folders.all().map(|folder| match folder.strip_prefix(&folders.home) {
                Ok(inside) => real_path_in(home, inside),
                Err(_) => real_path(&folder),
            }),
            folders: folders.clone(),
            home: home.into(),
            root: root.into(),
            repository: OnceLock::new(),
            dotfile_links: OnceLock::new(),
            plugin_files: plugin_files.into(),
            own_files: OnceLock::new(),
        }
    }

    /// Whether a read grant leaves this out. The names in a path that the user chose, one of `vouched`, do not count.
    pub fn withholds(&self, names: Names, vouched: &[PathBuf]) -> bool {
        if vouched.iter().any(|path| path == names.path) {
            return false;
        }
        is_kernel_view(names.path) || self.all_names(names).iter().any(|name| self.is_secret(name, vouched))
    }

    /// Whether `name` alone, whatever other names the file has, is that of a secret.
    pub(super) fn is_secret(&self, name: &Path, vouched: &[PathBuf]) -> bool {
        let bases = vouched.iter().filter(|base| name.starts_with(base));
        let base = bases.max_by_key(|base| base.as_os_str().len()).map_or(Path::new(""), PathBuf::as_path);
        self.own_folders.iter().any(|own| name.starts_with(own) && !base.starts_with(own))
            || self.withheld.iter().any(|list| is_listed(list, base, name))
    }

    /// Whether no write grant reaches this. The names in `own_place`, where a hook keeps its own data, do not count.
    pub fn protects(&self, names: Names, own_place: Option<&Path>) -> bool {
        let is_protected = |name: &PathBuf| {
            let base = own_place.filter(|place| name.starts_with(place)).unwrap_or(Path::new(""));
            git::runs_code_by(name.strip_prefix(base).unwrap_or(name))
                || self.lists().any(|list| is_listed(list, base, name))
        };
        is_kernel_view(names.path)
            || self.own_folders.iter().any(|own| names.path.starts_with(own))
            || self.all_names(names).iter().any(is_protected)
            || self.own_files().iter().any(|own| is_same_spelling(own, names.path))
            || self.leads_to_dotfiles(names.path)
            || self.name_in_repository(names.path).is_some_and(|name| git::runs_code_by(&name))
            || git::is_stray_head(names.path, &self.root)
    }

    /// Whether this name is part of what protects the files below it, as `.aws` is for `credentials`. Moving a folder
    /// to or from it, or making it a link, would change what is protected.
    pub(super) fn leads_to_listed(&self, names: Names) -> bool {
        self.all_names(names).iter().any(|name| self.lists().any(|list| list.leads_to(&name.to_string_lossy())))
    }

    /// Whether a folder here has files that are protected for where they lie, and not for their names.
    pub(super) fn holds_fixed_files(&self, folder: &Path) -> bool {
        let targets = self.dotfile_links().iter().filter(|link| self.is_guarded(link)).map(|link| &link.target);
        let mut fixed = self.own_folders.iter().chain(self.own_files()).chain(targets).chain(self.repository());
        git::is_in_repository(folder)
            || self.name_in_repository(folder).is_some()
            || fixed.any(|path| path.starts_with(folder))
    }

    /// Whether the link's name is, or leads to, that of a secret or a protected file.
    pub(super) fn is_guarded(&self, link: &DotfileLink) -> bool {
        self.is_guarded_name(&link.name)
    }

    fn is_guarded_name(&self, name: &Path) -> bool {
        let name = name.to_string_lossy();
        self.lists().any(|list| list.find(&name).is_some() || list.leads_to(&name))
    }

    pub(super) fn dotfile_links(&self) -> &[DotfileLink] {
        self.dotfile_links
            .get_or_init(|| links::find(&self.folders, &self.home, &self.root, |name| self.is_guarded_name(name)))
    }

    pub(super) fn repository(&self) -> Option<&PathBuf> {
        self.repository.get_or_init(|| git::repository_by_other_name(&self.root)).as_ref()
    }

    /// What `path` would be called if the project's repository had its usual name.
    fn name_in_repository(&self, path: &Path) -> Option<PathBuf> {
        Some(Path::new(".git").join(path.strip_prefix(self.repository()?).ok()?))
    }

    /// This program and the configured plugins.
    pub(super) fn own_files(&self) -> &[PathBuf] {
        self.own_files
            .get_or_init(|| self.plugin_files.iter().map(|it| real_path(it)).chain(installed_path()).collect())
    }

    fn lists(&self) -> impl Iterator<Item = &PathList<'static>> {
        self.withheld.iter().chain(&self.unwritable)
    }

    /// Whether this is a link by which a dotfile is found. Removing `.claude` would drop the settings behind it.
    fn leads_to_dotfiles(&self, path: &Path) -> bool {
        if !path.is_symlink() {
            return false;
        }
        let real = real_path(path);
        let is_dotfile = |link: &Path| link.ancestors().take(2).any(is_hidden);
        is_hidden(path) || self.dotfile_links().iter().any(|it| is_dotfile(&it.name) && it.target.starts_with(&real))
    }

    fn all_names(&self, Names { path, aliases }: Names) -> Vec<PathBuf> {
        let by_dotfile = |link: &DotfileLink| {
            let below = path.strip_prefix(&link.target).ok()?;
            Some(link.name.join(below).components().collect())
        };
        let mut names = [aliases, &[path.into()]].concat();
        names.extend(self.dotfile_links().iter().filter_map(by_dotfile));
        names
    }
}

fn is_same_spelling(one: &Path, other: &Path) -> bool {
    sensitive::folded(&one.to_string_lossy()) == sensitive::folded(&other.to_string_lossy())
}

fn is_listed(list: &PathList, base: &Path, name: &Path) -> bool {
    list.find_below(&base.to_string_lossy(), &name.to_string_lossy()).is_some()
}

pub(super) fn is_kernel_view(path: &Path) -> bool {
    // Shared memory is an ordinary place for files.
    KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/dev/shm")
}
