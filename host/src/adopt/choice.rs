//! Which agents and settings files one command is about.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::AdoptionPlan;
use crate::agent::{Agent, SettingsScope};
use crate::config::Project;
use crate::model::paths;
use crate::store::{BaseFolders, Folders, files};

/// Some of the settings files in the ledger. `None` rules none out.
#[derive(Default)]
pub struct Selection {
    pub agent: Option<Agent>,
    /// The folder that they lie in.
    pub folder: Option<PathBuf>,
}

impl Selection {
    pub fn contains(&self, agent: Agent, file: &Path) -> bool {
        self.agent.is_none_or(|only| only == agent)
            && self.folder.as_deref().is_none_or(|folder| file.parent() == Some(folder))
    }
}

/// The agents and the settings that one `adopt` is about.
pub struct Choice {
    pub selection: Selection,
    agents: Vec<Agent>,
    /// Whose settings get Claude Code's shell prefix.
    scope: SettingsScope,
    root: PathBuf,
    /// The file that the user has named.
    named: Option<PathBuf>,
}

impl Choice {
    /// Every agent that is in use here.
    pub fn all_agents(folders: &Folders) -> Result<Self> {
        let root = Project::here(folders)?.root;
        let mut agents = Agent::all_in_use(BaseFolders { home: &folders.home, root: &root });
        if !agents.contains(&Agent::Claude) && (agents.is_empty() || root.join(".claude").exists()) {
            agents.insert(0, Agent::Claude);
        }
        Ok(Self { selection: Selection::default(), agents, scope: SettingsScope::User, root, named: None })
    }

    /// Claude Code alone, for the user or the project whose settings file is `named`.
    pub fn of_file(folders: &Folders, named: &Path) -> Result<Self> {
        let home = &folders.home;
        let here = Project::here(folders)?.root;
        let named = paths::normal(&std::path::absolute(named)?);
        let file_of = |scope, root: &Path| Agent::Claude.settings_file(scope, BaseFolders { home, root });
        let is_file_of = |scope, root: &Path| {
            file_of(scope, root).is_some_and(|file| files::real_path(&file) == files::real_path(&named))
        };
        let project = named.ancestors().nth(2).unwrap_or(&here);
        let (scope, root) = if is_file_of(SettingsScope::User, home) {
            (SettingsScope::User, here.clone())
        } else if is_file_of(SettingsScope::Local, project) || is_file_of(SettingsScope::Project, project) {
            (SettingsScope::Local, project.into())
        } else {
            bail!("{} is neither your Claude Code settings nor a project's", named.display());
        };
        let folder = file_of(scope, &root).as_deref().and_then(Path::parent).map(Path::to_owned);
        let selection = Selection { agent: None, folder };
        Ok(Self { selection, agents: vec![Agent::Claude], scope, root, named: Some(named) })
    }

    /// Fails if the folder of the named file is missing. Undoing does not need it.
    pub fn ensure_exists(&self) -> Result<()> {
        if let Some(named) = &self.named {
            ensure!(named.parent().is_some_and(Path::exists), "{} does not exist", named.display());
        }
        Ok(())
    }

    pub fn plan(&self, folders: &Folders) -> Result<AdoptionPlan> {
        AdoptionPlan::new(&self.agents, self.scope, BaseFolders { home: &folders.home, root: &self.root })
    }
}
