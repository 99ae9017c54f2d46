//! The config file that a command changes, and the trust that is carried over such a change.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use indexmap::IndexMap;

use super::{Approval, ConfigFile, DEFAULT_GUARDS, Editor, Project};
use crate::model::{Layer, Source, text};
use crate::plugin::Shelf;
use crate::store::{CONFIG_FILE, Installation, files};

/// A layer of `hookcell.toml`, as a person chooses it.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ConfigScope {
    /// For you, in every project
    User,
    /// For everyone who trusts this project
    Project,
    /// For every user of this machine; takes root
    Managed,
}

impl ConfigScope {
    pub fn or_all_unmanaged(chosen: Option<Self>) -> Vec<Self> {
        chosen.map_or(vec![Self::User, Self::Project], |scope| vec![scope])
    }
}

/// The `hookcell.toml` of one layer, which need not exist yet.
#[derive(Clone)]
pub struct LayerFile<'a> {
    pub installation: &'a Installation,
    pub layer: Layer,
    pub folder: PathBuf,
    /// The project around the current folder.
    pub root: PathBuf,
}

/// A file after a change.
pub struct Saved {
    pub editor: Editor,
    /// Whether it is a project's that was not as approved, so that the change does not run yet.
    pub needs_trust: bool,
}

impl<'a> LayerFile<'a> {
    pub fn new(installation: &'a Installation, scope: ConfigScope) -> Result<Self> {
        let project = Project::here(&installation.folders)?;
        let (layer, folder) = match scope {
            ConfigScope::User => (Layer::User, installation.folders.config()),
            ConfigScope::Project => (Layer::Project, project.config_folder().into()),
            ConfigScope::Managed => (Layer::Managed, installation.folders.managed().into()),
        };
        Ok(Self { installation, layer, folder, root: project.root })
    }

    /// The one file that has the hook `name`. The managed file is changed only where `scope` says so.
    pub fn holding(installation: &'a Installation, name: &str, scope: Option<ConfigScope>) -> Result<Self> {
        let mut holders: Vec<Self> = Vec::new();
        let mut known = Vec::new();
        for scope in ConfigScope::or_all_unmanaged(scope) {
            let file = Self::new(installation, scope)?;
            let names: Vec<_> = file.draft()?.names().into_iter().map(String::from).collect();
            if names.iter().any(|known| known == name) && holders.iter().all(|other| other.folder != file.folder) {
                holders.push(file);
            }
            known.extend(names);
        }
        if holders.len() > 1 {
            bail!("both you and the project have a hook `{name}`; choose one with --scope");
        }
        if let Some(file) = holders.pop() {
            return Ok(file);
        }
        if scope.is_none() && Self::new(installation, ConfigScope::Managed)?.draft()?.keys(name).is_some() {
            bail!("`{name}` is a managed hook; only root can change it, with --scope managed");
        }
        if DEFAULT_GUARDS.contains(&name) && scope != Some(ConfigScope::Project) {
            return Self::new(installation, scope.unwrap_or(ConfigScope::User));
        }
        if scope != Some(ConfigScope::User) && scope != Some(ConfigScope::Managed) {
            Self::new(installation, ConfigScope::Project)?.ensure_not_only_approved(name)?;
        }
        match text::closest(name, known.iter().map(String::as_str).chain(DEFAULT_GUARDS)) {
            Some(likely) if likely != name => bail!("there is no hook `{name}`; did you mean `{likely}`?"),
            _ => bail!("there is no hook `{name}`; `hookcell list` shows them all"),
        }
    }

    /// Fails if a project's hook runs as it was approved, but is not in the file, where no edit can then reach it.
    pub fn ensure_not_only_approved(&self, name: &str) -> Result<()> {
        let project = Project::find(&self.installation.folders, &self.folder);
        let is_approved = matches!(project.approved(), Ok(Some(approved)) if approved.file.names(name));
        if self.layer != Layer::Project || !is_approved || self.draft()?.keys(name).is_some() {
            return Ok(());
        }
        let file = self.folder.join(CONFIG_FILE);
        let remedy = match project.main_checkout() {
            Some(main) => format!("copy {} here, and run this again", main.join(CONFIG_FILE).display()),
            None => "put its table back, and run this again".into(),
        };
        bail!("`{name}` runs as last approved, but is not in {}; {remedy}", file.display())
    }

    pub fn draft(&self) -> Result<Editor> {
        Editor::open(self.layer, &self.folder)
    }

    /// Changes the file. A project that was as approved stays trusted, as this change is the user's own.
    pub fn edit(&self, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<Saved> {
        let folders = &self.installation.folders;
        if self.layer == Layer::Managed {
            Shelf::make_staging_folders(folders)?;
        }
        let editor = Editor::edit(folders, self.layer, &self.folder, change)?;
        let mut needs_trust = false;
        if self.layer == Layer::Project {
            match self.approval_of(&editor.before) {
                Some(approval) if editor.is_changed() => self.carry_over(approval, &editor)?,
                Some(_) => {}
                None => needs_trust = true,
            }
        }
        Ok(Saved { editor, needs_trust })
    }

    pub fn is_trusted(&self) -> Result<bool> {
        let text = files::read_text(&self.folder.join(CONFIG_FILE))?;
        Ok(text.is_some_and(|text| self.approval_of(&text).is_some()))
    }

    /// The approval that covers a project's file with this text. One without hooks has nothing to approve.
    fn approval_of(&self, text: &str) -> Option<Approval> {
        let project = Project::find(&self.installation.folders, &self.folder);
        let is_empty =
            || ConfigFile::parse(self.layer, PathBuf::new(), text).is_ok_and(|it| it.content.hooks.is_empty());
        match project.trust {
            Some(trust) => {
                let mut approval = trust.approval.ok().filter(|it| project.root == self.folder && it.has_text(text))?;
                approval.project = trust.key;
                Some(approval)
            }
            None => is_empty().then(|| Approval::new(Project::key_of(&self.folder), text.into(), Default::default())),
        }
    }

    /// Approves the edited file. A hook without a `sha256` keeps the bytes that were approved `before`.
    fn carry_over(&self, before: Approval, editor: &Editor) -> Result<()> {
        let mut pins = IndexMap::new();
        for (name, entry) in editor.config()?.active() {
            let is_file = entry.plugin.as_ref().is_some_and(|plugin| !plugin.starts_with("builtin:"));
            let approved = if is_file { before.plugins.get(name) } else { None };
            if let Some(digest) = entry.sha256.as_ref().or(approved) {
                pins.insert(name.clone(), digest.clone());
            }
        }
        Approval::new(before.project, editor.text(), pins).save(&self.installation.folders)
    }

    /// `source` as this file should name it, so that the file also works on another machine where it can.
    pub fn written(&self, source: &Source) -> Result<String> {
        let path = match source {
            Source::Builtin(_) => return Ok(source.to_string()),
            Source::Remote(written) | Source::Command(written) => return Ok(written.clone()),
            Source::File(path) => path,
        };
        let portable = if let Ok(inside) = path.strip_prefix(&self.folder) {
            Path::new(".").join(inside)
        } else if let Ok(inside) = path.strip_prefix(&self.installation.folders.home)
            && self.layer != Layer::Managed
        {
            Path::new("~").join(inside)
        } else {
            path.clone()
        };
        match portable.to_str() {
            Some(written) => Ok(written.into()),
            None => bail!("the path {} is not UTF-8; rename it", path.display()),
        }
    }
}
