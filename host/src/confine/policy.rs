//! What one native program may reach: a hook's grants over a baseline, less the secrets and protected paths.

use std::path::{Path, PathBuf};

use super::own_data::{self, Author, OwnData};
use super::protection::{Git, Names, Protection};
use super::{Lack, places};
use crate::hook::{Grants, Hook, paths};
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

/// Folders and files that are open or closed. Of those that hold a path, the deepest decides, and then the last.
#[derive(Default)]
pub(super) struct Rules(pub Vec<Rule>);

pub(super) struct Rule {
    pub path: PathBuf,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Open,
    Closed,
    /// The hook's `refuse` table names it, so the user need not hear of it.
    Refused,
}

impl Rules {
    fn add(&mut self, effect: Effect, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.extend(paths.into_iter().map(|path| Rule { path, effect }));
    }

    fn deciding(&self, path: &Path) -> Option<&Rule> {
        let holds = |rule: &&Rule| {
            // Comparing bytes first rules most of them out sooner than comparing names would.
            path.as_os_str().as_encoded_bytes().starts_with(rule.path.as_os_str().as_encoded_bytes())
                && path.starts_with(&rule.path)
        };
        self.0.iter().filter(holds).max_by_key(|rule| rule.path.as_os_str().len())
    }

    pub fn effect(&self, path: &Path) -> Effect {
        self.deciding(path).map_or(Effect::Closed, |rule| rule.effect)
    }

    /// Whether a rule opens this very path, and not just a folder above it.
    fn names(&self, path: &Path) -> bool {
        self.deciding(path).is_some_and(|rule| rule.effect == Effect::Open && rule.path == path)
    }
}

pub struct Policy {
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
    refused: Grants,
    /// If not, changes outside the temporary folders and all connections are only listed.
    pub(super) is_live: bool,
}

impl Policy {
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

    /// Makes this the policy of a dry run.
    pub fn rehearse(&mut self) {
        self.is_live = false;
    }

    /// Opens one more Unix socket: a path, or `@` and an abstract name.
    pub fn open_socket(&mut self, address: &Path) {
        self.sockets.add(Effect::Open, [if address.is_absolute() { real_path(address) } else { address.into() }]);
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
            temporary_folders,
            home,
            root,
        }
    }

    fn apply(&mut self, terms: Terms, site: Site) {
        for (grants, effect) in [(terms.granted, Effect::Open), (terms.refused, Effect::Refused)] {
            let real = |written: &String| self.granted(&paths::absolute(written, site.root, &site.folders.home), site);
            let read: Vec<_> = grants.read.iter().filter_map(real).collect();
            let write: Vec<_> = grants.write.iter().filter_map(real).collect();
            let socket = |it: &String| if it.starts_with('@') { Some(it.into()) } else { real(it) };
            let sockets: Vec<_> = grants.socket.values().filter_map(socket).collect();
            if effect == Effect::Open {
                self.vouched.extend(
                    grants
                        .read
                        .iter()
                        .chain(&grants.write)
                        .map(|written| paths::normal(&paths::absolute(written, &self.root, &self.home))),
                );
                // Where a link in the project leads is the project's choice, and vouches for nothing.
                self.vouched.extend(read.iter().chain(&write).filter(|it| !it.starts_with(&self.root)).cloned());
                self.readable.add(effect, write.clone());
            }
            self.readable.add(effect, read);
            self.writable.add(effect, write);
            self.sockets.add(effect, sockets);
        }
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

    pub(super) fn check_read(&self, names: Names) -> Result<(), Lack> {
        self.check_listing(names.path)?;
        // Every program starts by loading the system's libraries, and need not wait for a search of the dotfiles.
        let is_system = |path: &Path| places::SYSTEM.iter().any(|system| path.starts_with(system));
        let is_secret = match is_system(names.path) && !self.home.starts_with("/usr") {
            true => self.protection.is_secret(names.path, &self.vouched),
            false => self.protection.withholds(names, &self.vouched),
        };
        let is_granted_by_link = names.aliases.iter().any(|alias| self.vouched.contains(alias))
            && !self.protection.is_secret(names.path, &self.vouched);
        if is_secret && !is_granted_by_link { Err(Lack::Secret(names.path.into())) } else { Ok(()) }
    }

    pub(super) fn may_list_every_folder(&self) -> bool {
        self.readable.names(Path::new("/")) && self.readable.0.iter().all(|rule| rule.effect == Effect::Open)
    }

    /// Even a secret can be seen to exist.
    pub(super) fn check_listing(&self, path: &Path) -> Result<(), Lack> {
        if self.readable.effect(path) == Effect::Open { Ok(()) } else { Err(Lack::Read(path.into())) }
    }

    pub(super) fn check_write(&self, names: Names) -> Result<(), Lack> {
        let path = names.path;
        let lacks_grant = || Lack::Write { path: path.into(), grant: self.narrowest_write(path) };
        let effect = self.writable.effect(path);
        if effect == Effect::Refused || self.readable.effect(path) == Effect::Refused {
            return Err(lacks_grant());
        }
        let own = self.own_data.as_ref();
        if own.is_some_and(|own| own.env_file.as_deref() == Some(path)) {
            return if self.writes_env_file { Ok(()) } else { Err(Lack::EnvFile) };
        }
        let plugin_data = own.and_then(|own| own.plugin_data.as_deref()).filter(|data| path.starts_with(data));
        let scripts = own.and(own_data::scripts_folder(path)).filter(|_| own_data::is_data(path));
        // uv marks its caches with an empty file of this name.
        let marker = Some(path).filter(|_| path.ends_with(".git") && path.starts_with(self.home.join(".cache/uv")));
        if self.protection.protects(names, plugin_data.or(scripts).or(marker)) {
            return Err(Lack::Protected(path.into()));
        }
        let is_allowed = match scripts {
            Some(folder) => self.may_write_among_scripts(path, folder),
            None => {
                effect == Effect::Open
                    || plugin_data.is_some()
                    || self.is_draft_of_granted(path)
                    || own.is_some_and(|own| own.holds(path, &self.home))
            }
        };
        if is_allowed { Ok(()) } else { Err(lacks_grant()) }
    }

    /// An empty folder does no harm on the way to a place that the hook may write, or as the start of one.
    pub(super) fn admit_new_folder(&self, names: Names) -> Result<(), Lack> {
        let (path, home) = (names.path, &self.home);
        let Err(lack) = self.check_write(names) else { return Ok(()) };
        let leads_to_grant = |rule: &Rule| rule.effect == Effect::Open && rule.path.starts_with(path);
        let is_admitted = match (&lack, &self.own_data) {
            _ if self.is_accepted(&lack) => false,
            (Lack::Write { .. }, _) if self.writable.0.iter().any(leads_to_grant) => true,
            (Lack::Write { .. }, Some(own)) if own.claims.is_some() => {
                own_data::DATA_HOMES.iter().any(|folder| home.join(folder).starts_with(path))
                    || !self.protection.leads_to_listed(names) && (!self.is_live || own.claim(path, home))
            }
            (_, Some(own)) if own.author == Author::Trusted => {
                own.plugin_data.as_ref().is_some_and(|data| data.starts_with(path))
                    || path.starts_with(own.agent_folder.join("skills"))
            }
            _ => false,
        };
        match lack {
            _ if is_admitted => Ok(()),
            Lack::Write { path, .. } => Err(Lack::Write { grant: path.clone(), path }),
            other => Err(other),
        }
    }

    /// A file is often replaced by way of a draft beside it, so its grant covers that too.
    fn is_draft_of_granted(&self, path: &Path) -> bool {
        let is_nameless = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"));
        let is_beside =
            |rule: &Rule| rule.effect == Effect::Open && rule.path.parent() == path.parent() && !rule.path.is_dir();
        self.writable.names(&own_data::original_of(path))
            || is_nameless && path.parent() != Some(&self.home) && self.writable.0.iter().any(is_beside)
    }

    /// Beside the scripts of hooks a log may be written. Other data may be what a guard goes by, so it needs a grant.
    fn may_write_among_scripts(&self, path: &Path, folder: &Path) -> bool {
        let rule = self.writable.deciding(path).filter(|rule| rule.effect == Effect::Open);
        let is_users = self.own_data.as_ref().is_some_and(|own| folder.starts_with(&own.agent_folder));
        let is_log = own_data::is_log(path, path.strip_prefix(folder).unwrap_or(path));
        rule.is_some_and(|rule| rule.path.starts_with(folder)) || is_log && (is_users || rule.is_some())
    }

    /// For a name that a file is moved from or to, or that becomes a link. `is_file` if that is a regular one.
    pub(super) fn check_move(&self, names: Names, is_file: bool) -> Result<(), Lack> {
        self.check_write(names)?;
        let path = names.path;
        let own = self.own_data.as_ref();
        let own_places = own.iter().flat_map(|own| [own.plugin_data.as_ref(), Some(&own.agent_folder)]).flatten();
        let ruled = self.readable.0.iter().chain(&self.writable.0).map(|rule| &rule.path).chain(own_places);
        let is_anchor = || {
            self.protection.holds_fixed_files(path)
                || ruled.chain(&self.vouched).any(|place| place.starts_with(path))
                // Only a file's name shows that it is data, and what a folder holds is not looked at.
                || own_data::scripts_folder(path).is_some()
                || own.is_some_and(|own| own.holds(path, &self.home)) && self.writable.effect(path) != Effect::Open
        };
        if self.protection.leads_to_listed(names) || !is_file && is_anchor() {
            return Err(Lack::Protected(path.into()));
        }
        Ok(())
    }

    /// For a regular file that has other names, which are not known.
    pub(super) fn check_hard_link(&self, path: &Path) -> Result<(), Lack> {
        let is_safe = self.vouched.iter().any(|it| it == path) || places::holds_packages(path, &self.home);
        if is_safe { Ok(()) } else { Err(Lack::HardLink(path.into())) }
    }

    /// A device, or a view of the kernel that is not open to all, opens only under a grant of its very path.
    pub(super) fn check_named(&self, path: &Path, writes: bool) -> Result<(), Lack> {
        match writes {
            true if !self.writable.names(path) => Err(Lack::Write { path: path.into(), grant: path.into() }),
            false if !self.readable.names(path) => Err(Lack::Read(path.into())),
            _ => Ok(()),
        }
    }

    /// Whether the user has said that this is refused, and need not hear of it again.
    pub fn is_accepted(&self, lack: &Lack) -> bool {
        let is_refused = |rules: &Rules, path: &Path| rules.effect(path) == Effect::Refused;
        match lack {
            Lack::Read(path) | Lack::Secret(path) | Lack::HardLink(path) => is_refused(&self.readable, path),
            Lack::Write { path, .. } | Lack::Protected(path) => {
                is_refused(&self.writable, path) || is_refused(&self.readable, path)
            }
            Lack::Socket(path) => is_refused(&self.sockets, path),
            Lack::Network(_) => self.refused.network,
            Lack::Variable(name) => self.refused.env.contains(name),
            Lack::EnvFile => self.refused.env_file,
            Lack::Detach => self.refused.detach,
            Lack::Forbidden(_) => self.refused.unconfined,
        }
    }

    /// A new file is often a draft with a random name, so its folder is granted unless that holds much else.
    fn narrowest_write(&self, path: &Path) -> PathBuf {
        let original = own_data::original_of(path);
        let Some(folder) = path.parent().filter(|_| !path.exists()) else { return original };
        let is_crowded = self.home.starts_with(folder)
            || folder.ends_with(".claude/hooks")
            || [".config", ".local/share", ".local/state"].iter().any(|it| folder == self.home.join(it))
            || own_data::AGENT_FOLDERS.iter().any(|it| folder.ends_with(it));
        if is_crowded { original } else { folder.into() }
    }
}
