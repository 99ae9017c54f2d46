//! The config file that a command changes.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::cli::terminal;
use crate::config::{self, Approval, ConfigFile, Editor, Project};
use crate::model::{Layer, Mode, Source, text};
use crate::store::Installation;
use crate::store::{CONFIG_FILE, files};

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

#[derive(Clone)]
pub struct Target<'a> {
    pub installation: &'a Installation,
    pub layer: Layer,
    pub folder: PathBuf,
    /// The project around the current folder.
    pub root: PathBuf,
}

impl<'a> Target<'a> {
    pub fn new(installation: &'a Installation, scope: ConfigScope) -> Result<Self> {
        let Project { root, untrusted_file, .. } = Project::find(&installation.folders, &env::current_dir()?);
        let file = untrusted_file.as_deref().and_then(Path::parent);
        let (layer, folder) = match scope {
            ConfigScope::User => (Layer::User, installation.folders.config()),
            ConfigScope::Project => (Layer::Project, file.unwrap_or(&root).into()),
            ConfigScope::Managed => (Layer::Managed, installation.folders.managed().into()),
        };
        Ok(Self { installation, layer, folder, root })
    }

    /// The one file that has the hook `name`. The managed file is changed only where `scope` says so.
    pub fn holding(installation: &'a Installation, name: &str, scope: Option<ConfigScope>) -> Result<Self> {
        let mut found = Vec::new();
        let mut known = Vec::new();
        for scope in ConfigScope::or_all_unmanaged(scope) {
            let target = Self::new(installation, scope)?;
            let names: Vec<_> = target.draft()?.names().into_iter().map(String::from).collect();
            if names.iter().any(|known| known == name) && found.iter().all(|it: &Self| it.folder != target.folder) {
                found.push(target);
            }
            known.extend(names);
        }
        let is_managed = || anyhow::Ok(Self::new(installation, ConfigScope::Managed)?.draft()?.keys(name));
        let likely = text::closest(name, known.iter().map(String::as_str).chain(config::DEFAULT_GUARDS));
        match (found.pop(), likely) {
            (Some(target), _) if found.is_empty() => Ok(target),
            (Some(_), _) => bail!("both you and the project have a hook `{name}`; choose one with --scope"),
            _ if scope.is_none() && is_managed()?.is_some() => {
                bail!("`{name}` is a managed hook; only root can change it, with --scope managed")
            }
            _ if config::DEFAULT_GUARDS.contains(&name) && scope != Some(ConfigScope::Project) => {
                Self::new(installation, scope.unwrap_or(ConfigScope::User))
            }
            (_, Some(likely)) if likely != name => bail!("there is no hook `{name}`; did you mean `{likely}`?"),
            _ => bail!("there is no hook `{name}`; `hookcell list` shows them all"),
        }
    }

    pub fn draft(&self) -> Result<Editor> {
        Editor::open(self.layer, &self.folder)
    }

    /// Changes the file. A project that was as approved stays trusted, as this change is the user's own.
    pub fn edit(&self, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<Editor> {
        if self.layer == Layer::Managed {
            self.installation.plugins().make_staging_folder()?;
        }
        let editor = Editor::edit(&self.installation.folders, self.layer, &self.folder, change)?;
        if self.layer == Layer::Project {
            match self.approval_of(&editor.before) {
                Some(approval) => self.carry_over(approval, &editor)?,
                None => terminal::warning("this project's hookcell.toml is not as approved; run `hookcell trust`"),
            }
        }
        Ok(editor)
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
            Some(trust) => trust.approval.ok().filter(|it| project.root == self.folder && it.has_text(text)),
            None => is_empty().then(|| Approval::new(Project::key_of(&self.folder), text.into(), Default::default())),
        }
    }

    fn carry_over(&self, before: Approval, editor: &Editor) -> Result<()> {
        let hooks = editor.config()?.content.hooks.into_iter().map(|(name, entry)| (name, entry.into_inner()));
        let pins = hooks.filter(|(_, entry)| entry.mode != Mode::Off).filter_map(|(name, entry)| {
            let is_file = entry.plugin.is_some_and(|plugin| !plugin.starts_with("builtin:"));
            let digest = entry.sha256.or_else(|| before.plugins.get(&name).filter(|_| is_file).cloned())?;
            Some((name, digest))
        });
        Approval::new(before.project.clone(), editor.text(), pins.collect()).save(&self.installation.folders)
    }

    /// `source` as this file should name it, so that the file also works on another machine where it can.
    pub fn written(&self, source: &Source) -> Result<String> {
        let path = match source {
            Source::Builtin(_) => return Ok(source.to_string()),
            Source::Remote(written) | Source::Command(written) => return Ok(written.clone()),
            Source::File(path) => path,
        };
        let below = |base: &Path, start: &str| Some(Path::new(start).join(path.strip_prefix(base).ok()?));
        let in_home = || below(&self.installation.folders.home, "~").filter(|_| self.layer != Layer::Managed);
        match below(&self.folder, ".").or_else(in_home).as_ref().unwrap_or(path).to_str() {
            Some(written) => Ok(written.into()),
            None => bail!("the path {} is not UTF-8; rename it", path.display()),
        }
    }
}
