//! Puts hookcell's entries into one of an agent's settings files, or takes them out.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{fetch, precompile};
use crate::adopt::{Ledger, Selection, prefix};
use crate::agent::{self, Agent, SettingsFile, SettingsScope, Switch};
use crate::config::{Layers, Project};
use crate::model::Hook;
use crate::store::{BaseFolders, Installation, permissions};

pub struct Installer<'a> {
    installation: &'a Installation,
    pub(super) agent: Agent,
    pub(super) scope: SettingsScope,
    /// The project around the current folder.
    root: PathBuf,
    /// The switch that is set or removed with the entries.
    managed_only: Option<&'static Switch>,
}

impl<'a> Installer<'a> {
    pub fn new(installation: &'a Installation, agent: Agent, scope: SettingsScope) -> Result<Self> {
        let root = Project::here(&installation.folders)?.root;
        Ok(Self { installation, agent, scope, root, managed_only: None })
    }

    /// Also sets or removes the switch that silences every hook that is not managed.
    pub fn with_managed_only(self) -> Result<Self> {
        let managed_only = self.agent.profile().managed_only_switch();
        if managed_only.is_none() || self.scope != SettingsScope::Managed {
            bail!("--managed-only is a setting of Claude Code's, and counts only with --scope managed");
        }
        Ok(Self { managed_only, ..self })
    }

    /// The settings as they are to be with hookcell in them. Nothing is saved.
    pub fn draft_install(&self) -> Result<SettingsFile> {
        let mut settings = self.open()?;
        if let Some(version) = self.agent.profile().format_version
            && self.scope != SettingsScope::Local
        {
            settings.set("version", Some(version.into()))?;
        }
        settings.set_ours(&self.agent.our_entries(&agent::program()?, self.scope))?;
        if let Some(switch) = self.managed_only {
            settings.set(switch.key, Some(switch.value.into()))?;
        }
        if self.scope == SettingsScope::Managed {
            ensure_runs_for_all(&env::current_exe()?)?;
        }
        Ok(settings)
    }

    /// The hooks that will run. A broken config is an error, as it would block every tool call once installed.
    pub fn configured_hooks(&self) -> Result<Vec<Hook>> {
        Ok(Layers::here(&self.installation.plugins())?.hooks)
    }

    /// Does all that must be done before the agent first calls hookcell from `settings`.
    pub fn prepare(&self, settings: &SettingsFile) -> Result<()> {
        let fetched = match self.scope {
            SettingsScope::Managed => fetch::for_every_user(self.installation),
            _ => fetch::for_this_user(self.installation),
        };
        fetched.context("nothing was installed")?;
        precompile(self.installation, &self.configured_hooks()?).context("nothing was installed")?;
        let folders = &self.installation.folders;
        Ledger::keep_installed(folders, &settings.path)?;
        // The agent starts its shell commands through these links, and this program may have moved.
        Ledger::read(folders)?.links().filter(|link| link.is_symlink()).try_for_each(prefix::aim)
    }

    /// The files in which uninstalling also undoes what `adopt` has changed.
    pub fn adopted_files(&self) -> Result<Selection> {
        let path = self.open()?.path;
        let folder = if self.scope == SettingsScope::Local { path.parent().map(Path::to_owned) } else { None };
        Ok(Selection { agent: Some(self.agent), folder })
    }

    /// The settings as they are to be without hookcell. Nothing is saved.
    pub fn draft_uninstall(&self) -> Result<SettingsFile> {
        let mut settings = self.open()?;
        settings.set_ours(&[])?;
        if let Some(switch) = self.managed_only {
            settings.set(switch.key, None)?;
        }
        Ok(settings)
    }

    pub fn save(&self, settings: &SettingsFile) -> Result<()> {
        if self.scope != SettingsScope::Managed {
            return settings.save();
        }
        // Every user's agent must be able to enter the folders that this makes.
        permissions::make_new_files_public();
        settings.save().context("managed settings need root")
    }

    pub(super) fn bases(&self) -> BaseFolders<'_> {
        BaseFolders { home: &self.installation.folders.home, root: &self.root }
    }

    fn open(&self) -> Result<SettingsFile> {
        let Some(path) = self.agent.settings_file(self.scope, self.bases()) else {
            bail!("{} has no settings that are for one project and only for you; use --scope user", self.agent.title());
        };
        self.agent.open(&path)
    }
}

/// A managed entry that some user cannot run would block all that their agent does.
fn ensure_runs_for_all(program: &Path) -> Result<()> {
    let Some(closed) = program.ancestors().find(|path| permissions::others_cannot_execute(path)) else { return Ok(()) };
    bail!(
        "other users cannot run {}, because {} is closed to them; copy hookcell to /usr/local/bin and install from there",
        program.display(),
        closed.display()
    )
}
