//! Whether a [`Confinement`] allows one act on one file, and if not, what the program lacks.

use std::path::{Path, PathBuf};

use super::lack::Lack;
use super::own_data::{self, Author};
use super::places;
use super::policy::Confinement;
use super::protection::Names;
use super::rules::{Effect, Rules};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
}

/// What a name is to stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    /// A regular file that can be run.
    Program,
    /// A folder, a link or anything else by which more than one file may be reached.
    Other,
}

impl Confinement {
    pub(super) fn check_read(&self, names: Names) -> Result<(), Lack> {
        self.check_listing(names.path)?;
        // Every program starts by loading the system's libraries, and need not wait for a search of the dotfiles.
        let is_system = |path: &Path| places::SYSTEM.iter().any(|system| path.starts_with(system));
        let is_secret = if is_system(names.path) && !self.home.starts_with("/usr") {
            self.protection.is_secret(names.path, &self.vouched)
        } else {
            self.protection.withholds(names, &self.vouched)
        };
        let is_granted_by_link = names.aliases.iter().any(|alias| self.vouched.contains(alias))
            && !self.protection.is_secret(names.path, &self.vouched);
        if is_secret && !is_granted_by_link { Err(Lack::Secret(names.path.into())) } else { Ok(()) }
    }

    pub(super) fn may_list_every_folder(&self) -> bool {
        self.readable.names(Path::new("/")) && self.readable.iter().all(|rule| rule.effect == Effect::Open)
    }

    /// Even a secret can be seen to exist.
    pub(super) fn check_listing(&self, path: &Path) -> Result<(), Lack> {
        if self.readable.effect(path) == Effect::Open { Ok(()) } else { Err(Lack::Read(path.into())) }
    }

    pub(super) fn check_write(&self, names: Names) -> Result<(), Lack> {
        let path = names.path;
        let effect = self.writable.effect(path);
        if effect == Effect::Refused || self.readable.effect(path) == Effect::Refused {
            return Err(self.write_lack(path));
        }
        let own = self.own_data.as_ref();
        if own.is_some_and(|own| own.env_file.as_deref() == Some(path)) {
            return if self.writes_env_file { Ok(()) } else { Err(Lack::EnvFile) };
        }
        let plugin_data = self.plugin_data_around(path);
        let scripts = own.and_then(|own| own.code_around(path));
        // uv marks its caches with an empty file of this name.
        let marker = Some(path).filter(|_| path.ends_with(".git") && self.is_in_uv_cache(path));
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
        if is_allowed { Ok(()) } else { Err(self.write_lack(path)) }
    }

    /// An empty folder does no harm on the way to a place that the hook may write, or as the start of one.
    pub(super) fn admit_new_folder(&self, names: Names) -> Result<(), Lack> {
        let (path, home) = (names.path, &self.home);
        let Err(lack) = self.check_write(names) else { return Ok(()) };
        let is_admitted = match (&lack, &self.own_data) {
            _ if self.is_accepted(&lack) => false,
            (Lack::Write { .. }, _) if self.writable.open_paths().any(|grant| grant.starts_with(path)) => true,
            (Lack::Write { .. }, Some(own)) if own.claims.is_some() => {
                own.leads_to_claimable(path, home)
                    || !self.protection.leads_to_listed(names) && (!self.is_live || own.claim(path, home))
            }
            (_, Some(own)) if own.author == Author::Trusted => {
                own.plugin_data.as_ref().is_some_and(|data| data.starts_with(path))
                    || own.plugin_root_around(path).is_some()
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
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_random = |end: &str| end.len() == 6 && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let beside = || self.writable.open_paths().filter(|grant| grant.parent() == path.parent());
        self.writable.names(&own_data::original_of(path))
            || name.starts_with(".tmp") && path.parent() != Some(&self.home) && beside().any(|grant| !grant.is_dir())
            || name.strip_prefix("sed").is_some_and(is_random) && beside().any(Path::is_file)
    }

    /// Beside the scripts of hooks a log may be written. Other data may be what a guard goes by, so it needs a grant.
    fn may_write_among_scripts(&self, path: &Path, folder: &Path) -> bool {
        let grant = self.writable.opened_by(path);
        let is_users = self.own_data.as_ref().is_some_and(|own| folder.starts_with(&own.agent_folder));
        let is_log = own_data::is_log(path, path.strip_prefix(folder).unwrap_or(path));
        grant.is_some_and(|grant| grant.starts_with(folder))
            || self.is_draft_of_granted(path)
            || is_log && (is_users || grant.is_some())
    }

    /// For a file that is made, or that gets a new mode.
    pub(super) fn check_write_as(&self, names: Names, kind: Kind) -> Result<(), Lack> {
        self.check_write(names)?;
        let path = names.path;
        if kind == Kind::Program && self.holds_only_data(path) && !own_data::is_named_as_data(path) {
            return Err(self.write_lack(path));
        }
        Ok(())
    }

    /// For a file that is renamed, or that gets a second name.
    pub(super) fn check_move(&self, from: Names, to: Names, kind: Kind) -> Result<(), Lack> {
        self.check_name_change(from, kind)?;
        self.check_name_change(to, kind)?;
        // A `.git` that was written there could name any repository, and git would run that one's code.
        if kind == Kind::Other && self.is_in_uv_cache(from.path) && !self.is_in_uv_cache(to.path) {
            return Err(Lack::Protected(from.path.into()));
        }
        Ok(())
    }

    /// For a name that a file is moved from or to, or that becomes a link.
    pub(super) fn check_name_change(&self, names: Names, kind: Kind) -> Result<(), Lack> {
        self.check_write_as(names, kind)?;
        if self.protection.leads_to_listed(names) || kind == Kind::Other && self.is_anchor(names.path) {
            return Err(Lack::Protected(names.path.into()));
        }
        Ok(())
    }

    /// Whether what is allowed below this name depends on the name, so that a folder or link must not take or leave it.
    fn is_anchor(&self, path: &Path) -> bool {
        let own_places = self.own_data.iter().flat_map(|own| own.plugin_data.iter().chain([&own.agent_folder]));
        let ruled = self.readable.iter().chain(self.writable.iter()).map(|rule| &rule.path);
        self.protection.holds_fixed_files(path)
            || ruled.chain(own_places).chain(&self.vouched).any(|place| place.starts_with(path))
            || self.holds_only_data(path)
    }

    /// Whether this can be written only for being data, which a folder's contents or a program may not be.
    fn holds_only_data(&self, path: &Path) -> bool {
        let is_open_to_all = || self.writable.effect(path) == Effect::Open || self.plugin_data_around(path).is_some();
        own_data::scripts_folder(path).or(self.plugin_root_around(path)).is_some()
            || self.own_data.as_ref().is_some_and(|own| !is_open_to_all() && own.holds(path, &self.home))
    }

    fn plugin_data_around(&self, path: &Path) -> Option<&Path> {
        self.own_data.as_ref()?.plugin_data.as_deref().filter(|data| path.starts_with(data))
    }

    fn plugin_root_around(&self, path: &Path) -> Option<&Path> {
        self.own_data.as_ref()?.plugin_root_around(path)
    }

    fn is_in_uv_cache(&self, path: &Path) -> bool {
        path.strip_prefix(&self.home).is_ok_and(|inside| inside.starts_with(".cache/uv"))
    }

    /// For a regular file that has other names, which are not known.
    pub(super) fn check_hard_link(&self, path: &Path) -> Result<(), Lack> {
        let is_safe = self.vouched.iter().any(|it| it == path) || places::holds_packages(path, &self.home);
        if is_safe { Ok(()) } else { Err(Lack::HardLink(path.into())) }
    }

    /// A device, or a view of the kernel that is not open to all, opens only under a grant of its very path.
    pub(super) fn check_named(&self, path: &Path, access: Intent) -> Result<(), Lack> {
        match access {
            Intent::Write if !self.writable.names(path) => Err(Lack::Write { path: path.into(), grant: path.into() }),
            Intent::Read if !self.readable.names(path) => Err(Lack::Read(path.into())),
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

    fn write_lack(&self, path: &Path) -> Lack {
        Lack::Write { path: path.into(), grant: self.narrowest_write(path) }
    }

    /// A new file is often a draft with a random name, so its folder is granted unless that holds much else.
    fn narrowest_write(&self, path: &Path) -> PathBuf {
        let original = own_data::original_of(path);
        let Some(folder) = path.parent().filter(|_| !path.exists()) else { return original };
        let is_crowded = self.home.starts_with(folder)
            || folder.ends_with(".claude/hooks")
            || self.plugin_root_around(path) == Some(folder)
            || [".config", ".local/share", ".local/state"].iter().any(|it| folder == self.home.join(it))
            || own_data::AGENT_FOLDERS.iter().any(|it| folder.ends_with(it));
        if is_crowded { original } else { folder.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::confine::{OwnData, Site, Terms};
    use crate::model::Grants;
    use crate::store::Folders;

    #[test]
    fn a_plugins_data_folder_takes_links_folders_and_programs() {
        let (folders, root) = (Folders { home: "/nowhere".into() }, Path::new("/nowhere/project"));
        let (site, none) = (Site { folders: &folders, root, cwd: root, plugin_files: &[] }, Grants::default());
        let (agent_folder, data) = (folders.home.join(".claude"), folders.home.join(".claude/plugins/data/it"));
        let own = OwnData { plugin_data: Some(data.clone()), ..OwnData::new(Author::Trusted, agent_folder.clone()) };
        let policy = Confinement::for_native_hook(Terms { granted: &none, refused: &none }, site, own);
        for kind in [Kind::Program, Kind::Other] {
            assert_eq!(policy.check_name_change(Names::only(&data.join("venv/lib64")), kind), Ok(()));
            assert!(policy.check_name_change(Names::only(&agent_folder.join("venv/lib64")), kind).is_err());
        }
    }
}
