//! Lays a hook's grants over a baseline, to give what one native program may reach. `checks` asks the result.

use std::path::{Path, PathBuf};

use rustix::process::Pid;

use super::own_data::{Author, OwnData};
use super::places;
use super::protection::{Git, Protection};
use super::rules::{Effect, Rules};
use crate::model::{Grants, Hook, paths};
use crate::store::files::{real_path, real_path_in};
use crate::store::{Folders, repository};

/// Where a hook runs.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub folders: &'a Folders,
    pub root: &'a Path,
    pub cwd: &'a Path,
    /// The files of all configured plugins, which no hook may replace.
    pub plugin_files: &'a [PathBuf],
}

/// A hook's `grant` and `refuse` tables.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub granted: &'a Grants,
    pub refused: &'a Grants,
}

impl<'a> Terms<'a> {
    pub fn of(hook: &'a Hook) -> Self {
        Self { granted: &hook.grants, refused: &hook.refused }
    }
}

pub struct Confinement {
    pub(super) home: PathBuf,
    pub(super) root: PathBuf,
    pub(super) protection: Protection,
    pub(super) readable: Rules,
    pub(super) writable: Rules,
    /// Paths that the user chose by name, so that a secret's name in them does not count against them.
    pub(super) vouched: Vec<PathBuf>,
    pub(super) sockets: Rules,
    pub(super) network: bool,
    pub(super) own_data: Option<OwnData>,
    pub(super) writes_env_file: bool,
    pub(super) temporary_folders: Vec<PathBuf>,
    /// The places in which any hook may have made a link, so that one there does not move a grant.
    shared: Vec<PathBuf>,
    pub(super) refused: Grants,
    /// If not, changes outside the temporary folders and all connections are only listed.
    pub(super) is_live: bool,
    /// The process that would be the program's parent if hookcell did not stand between them.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(super) starter: Option<Pid>,
}

impl Confinement {
    /// The standard grants, and the hook's own on top of them.
    pub fn for_native_hook(terms: Terms, site: Site, own_data: OwnData) -> Self {
        let mut policy = Self::empty(terms, site, places::temporary_folders(&site.folders.home));
        let home = policy.home.clone();
        policy.readable.add(Effect::Open, ["/".into()]);
        // A home folder that lies in a temporary one is not temporary.
        policy.writable.add(Effect::Closed, [home.clone()]);
        policy.writable.add(Effect::Open, policy.shared.clone());
        policy.writable.add(Effect::Open, repository::folders_with(&policy.root, site.cwd));
        policy.writable.add(Effect::Open, [home.join("Library/Logs")]);
        policy.vouched.push(policy.root.clone());
        policy.writes_env_file =
            terms.granted.env_file || own_data.author == Author::Trusted && !terms.refused.env_file;
        policy.own_data = Some(own_data);
        policy.apply(terms, site);
        policy
    }

    /// For a `program` that a plugin starts: the system, its toolchain, one `temporary` folder and the hook's grants.
    pub fn for_exec(terms: Terms, site: Site, program: &Path, search_path: &[PathBuf], temporary: &Path) -> Self {
        let mut policy = Self::empty(terms, site, vec![temporary.into()]);
        let system = places::SYSTEM.iter().chain(places::SYSTEM_SETTINGS).map(PathBuf::from);
        policy.readable.add(Effect::Open, system);
        for place in places::toolchain(program, search_path, &policy.home) {
            let real = policy.granted(&place, site);
            policy.readable.add(Effect::Open, real);
        }
        policy.readable.add(Effect::Open, places::settings_above(program, &policy.root));
        policy.readable.add(Effect::Open, policy.temporary_folders.clone());
        policy.writable.add(Effect::Open, policy.temporary_folders.clone());
        policy.apply(terms, site);
        let root = policy.root.clone();
        for rules in [&mut policy.readable, &mut policy.writable] {
            if rules.effect(&root) == Effect::Open {
                rules.add(Effect::Open, repository::folders_with(&root, site.cwd));
            }
        }
        policy
    }

    /// Opens one more Unix socket: a path, or `@` and an abstract name.
    pub fn open_socket(&mut self, address: &Path) {
        self.sockets.add(Effect::Open, [if address.is_absolute() { real_path(address) } else { address.into() }]);
    }

    pub(super) fn reaches_network(&self) -> bool {
        self.network && self.is_live
    }

    fn empty(terms: Terms, site: Site, temporary_folders: Vec<PathBuf>) -> Self {
        let (home, root) = (real_path(&site.folders.home), real_path(site.root));
        let temporary_folders: Vec<_> = temporary_folders.iter().map(|folder| real_path(folder)).collect();
        let caches = places::caches(Path::new("")).map(|inside| real_path_in(&home, &inside));
        Self {
            protection: Protection::new(site.folders, &home, &root, site.plugin_files, Git::Open),
            shared: temporary_folders.iter().cloned().chain(caches).chain([root.clone()]).collect(),
            readable: Rules::default(),
            writable: Rules::default(),
            vouched: Vec::new(),
            sockets: Rules::default(),
            network: terms.granted.network,
            own_data: None,
            writes_env_file: false,
            refused: terms.refused.clone(),
            is_live: true,
            starter: None,
            temporary_folders,
            home,
            root,
        }
    }

    fn apply(&mut self, Terms { granted, refused }: Terms, site: Site) {
        let (read, write) = (self.real_paths(&granted.read, site), self.real_paths(&granted.write, site));
        let as_written = granted.read.iter().chain(&granted.write);
        self.vouched.extend(as_written.map(|it| paths::normal(&paths::absolute(it, &self.root, &self.home))));
        // Where a link in the project leads is the project's choice, and vouches for nothing.
        self.vouched.extend(read.iter().chain(&write).filter(|it| !it.starts_with(&self.root)).cloned());
        self.readable.add(Effect::Open, read.into_iter().chain(write.clone()));
        self.writable.add(Effect::Open, write);
        self.sockets.add(Effect::Open, self.socket_addresses(granted, site));

        self.readable.add(Effect::Refused, self.real_paths(&refused.read, site));
        self.writable.add(Effect::Refused, self.real_paths(&refused.write, site));
        self.sockets.add(Effect::Refused, self.socket_addresses(refused, site));
    }

    fn real_paths<'w>(&self, written: impl IntoIterator<Item = &'w String>, site: Site) -> Vec<PathBuf> {
        let real = |it: &String| self.granted(&paths::absolute(it, site.root, &site.folders.home), site);
        written.into_iter().filter_map(real).collect()
    }

    fn socket_addresses(&self, grants: &Grants, site: Site) -> Vec<PathBuf> {
        let (names, files): (Vec<_>, Vec<_>) = grants.socket.values().partition(|it| it.starts_with('@'));
        names.into_iter().map(PathBuf::from).chain(self.real_paths(files, site)).collect()
    }

    /// Where a granted path leads, unless by a link out of a place that is not the user's alone.
    fn granted(&self, written: &Path, site: Site) -> Option<PathBuf> {
        let written = paths::normal(written);
        let named = match (written.strip_prefix(site.root), written.strip_prefix(&site.folders.home)) {
            (Ok(inside), _) => self.root.join(inside),
            (_, Ok(inside)) => self.home.join(inside),
            _ => written,
        };
        let real = real_path(&named);
        let is_users = |place: &Path| self.home.starts_with(place) && named.starts_with(&self.home);
        let leads_out = |place: &PathBuf| named.starts_with(place) && !real.starts_with(place) && !is_users(place);
        let escapes = self.shared.iter().any(leads_out) || leads_out(&"/tmp".into());
        (!escapes).then_some(real)
    }
}
