//! The commands that add, change and show hooks.

pub mod add;
pub mod inspect;
pub mod list;
mod proposal;
pub mod remove;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::pipeline::Installation;
use crate::config::{self, Editor};
use crate::hook::{Layer, Source, paths, text};

/// A layer of `hookcell.toml`, as a person chooses it.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    /// For you, in every project
    User,
    /// For everyone who trusts this project
    Project,
    /// For every user of this machine; takes root
    Managed,
}

/// The config file that a command changes.
pub struct Target<'a> {
    pub installation: &'a Installation,
    pub layer: Layer,
    pub folder: PathBuf,
}

impl<'a> Target<'a> {
    pub fn new(installation: &'a Installation, scope: Scope) -> Result<Self> {
        let (layer, folder) = match scope {
            Scope::User => (Layer::User, installation.folders.config()),
            Scope::Project => (Layer::Project, config::project_root(&env::current_dir()?)),
            Scope::Managed => (Layer::Managed, installation.folders.managed().into()),
        };
        Ok(Self { installation, layer, folder })
    }

    /// The one file that has the hook `name`. The managed file is changed only where `scope` says so.
    pub fn holding(installation: &'a Installation, name: &str, scope: Option<Scope>) -> Result<Self> {
        let mut found = Vec::new();
        let mut known = Vec::new();
        for scope in scope.map_or(vec![Scope::User, Scope::Project], |scope| vec![scope]) {
            let target = Self::new(installation, scope)?;
            let names: Vec<_> = target.draft()?.names().into_iter().map(String::from).collect();
            if names.iter().any(|known| known == name) && found.iter().all(|it: &Self| it.folder != target.folder) {
                found.push(target);
            }
            known.extend(names);
        }
        let is_managed = || Ok::<_, anyhow::Error>(Self::new(installation, Scope::Managed)?.draft()?.keys(name));
        let likely = text::closest(name, known.iter().map(String::as_str).chain(config::DEFAULT_GUARDS));
        match (found.pop(), likely) {
            (Some(target), _) if found.is_empty() => Ok(target),
            (Some(_), _) => bail!("both you and the project have a hook `{name}`; choose one with --scope"),
            _ if scope.is_none() && is_managed()?.is_some() => {
                bail!("`{name}` is a managed hook; only root can change it, with --scope managed")
            }
            _ if config::DEFAULT_GUARDS.contains(&name) && scope != Some(Scope::Project) => {
                Self::new(installation, scope.unwrap_or(Scope::User))
            }
            (_, Some(likely)) if likely != name => bail!("there is no hook `{name}`; did you mean `{likely}`?"),
            _ => bail!("there is no hook `{name}`; `hookcell list` shows them all"),
        }
    }

    pub fn draft(&self) -> Result<Editor> {
        Editor::open(self.layer, &self.folder)
    }

    pub fn edit(&self, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<Editor> {
        if self.layer == Layer::Managed {
            self.installation.plugins().make_staging_folder()?;
        }
        Editor::edit(&self.installation.folders, self.layer, &self.folder, change)
    }

    /// `source` as this file should name it, so that the file also works on another machine where it can.
    pub fn written(&self, source: &Source) -> Result<String> {
        let Source::File(path) = source else { return Ok(source.to_string()) };
        let below = |base: &Path, start: &str| Some(Path::new(start).join(path.strip_prefix(base).ok()?));
        let in_home = || below(&self.installation.folders.home, "~").filter(|_| self.layer != Layer::Managed);
        match below(&self.folder, ".").or_else(in_home).as_ref().unwrap_or(path).to_str() {
            Some(written) => Ok(written.into()),
            None => bail!("the path {} is not UTF-8; rename it", path.display()),
        }
    }
}

/// A source as it was typed.
pub fn source(installation: &Installation, typed: &str) -> Result<Source> {
    Ok(match Source::parse(typed, &env::current_dir()?, &installation.folders.home) {
        Source::File(path) if !path.exists() && crate::plugin::bundled::named(typed).is_ok() => {
            bail!("there is no file {typed}; did you mean builtin:{typed}?")
        }
        // `..` after a link leads elsewhere than it reads.
        Source::File(path) if paths::normal(&path) != path => Source::File(crate::store::files::real_path(&path)),
        source => source,
    })
}
