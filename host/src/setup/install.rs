//! Puts hookcell's entries into one of an agent's settings files, or takes them out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail};

use super::blank::BlankRecord;
use super::{fetch, precompile, projects};
use crate::adopt::{AdoptionPlan, Effect, Ledger, Selection, prefix};
use crate::agent::{self, Agent, SettingsFile, SettingsScope, Switch};
use crate::config::{Layers, Project};
use crate::model::Hook;
use crate::store::{BaseFolders, Installation, Program, files, permissions};

pub struct Installer<'a> {
    installation: &'a Installation,
    pub(super) agent: Agent,
    pub(super) scope: SettingsScope,
    /// The project around the current folder.
    root: PathBuf,
    program: Program,
    /// The switch that is set or removed with the entries.
    managed_only: Option<&'static Switch>,
}

impl<'a> Installer<'a> {
    pub fn new(installation: &'a Installation, agent: Agent, scope: SettingsScope) -> Result<Self> {
        let root = Project::here(&installation.folders)?.root;
        let program = match scope {
            SettingsScope::Managed => Program::for_every_user(&installation.folders, &root)?,
            _ => Program::for_this_user(&installation.folders, &root)?,
        };
        Ok(Self { installation, agent, scope, root, program, managed_only: None })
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
        settings.set_ours(&self.agent.our_entries(&agent::program_word(&self.program)?, self.scope))?;
        if let Some(switch) = self.managed_only {
            settings.set(switch.key, Some(switch.value.into()))?;
        }
        if self.scope == SettingsScope::Managed {
            ensure_runs_for_all(&files::real_path(&self.program.path))?;
        }
        Ok(settings)
    }

    /// The hooks for all projects. A broken config is an error, as it would block every tool call once installed.
    pub fn configured_hooks(&self) -> Result<Vec<Hook>> {
        Layers::hooks_for_all_projects(&self.installation.plugins(), &self.root)
    }

    /// Does all that must be done before the agent first calls hookcell from `settings`. Returns the faults of trusted
    /// projects, which keep no other project from being guarded.
    pub fn prepare(&self, settings: &SettingsFile) -> Result<Vec<Error>> {
        let fetched = match self.scope {
            SettingsScope::Managed => fetch::for_every_user(self.installation),
            _ => fetch::for_this_user(self.installation, &self.root),
        };
        fetched.context("nothing was installed")?;
        precompile(self.installation, &self.configured_hooks()?).context("nothing was installed")?;
        self.program.put_in_place()?;
        self.mend_prefixes(settings)?;
        Ledger::keep_installed(&self.installation.folders, &settings.path)?;
        Ok(projects::prepare_all(self.installation))
    }

    /// Claude Code starts every command through its shell prefix, and this program or the home folder may have moved.
    fn mend_prefixes(&self, settings: &SettingsFile) -> Result<()> {
        let folders = &self.installation.folders;
        let is_here = |link: &&Path| link.starts_with(folders.adopted()) && link.is_symlink();
        for link in Ledger::read(folders)?.links().filter(is_here) {
            prefix::aim(link, &self.program)?;
        }
        let named = settings.json().pointer(prefix::POINTER).and_then(|link| link.as_str());
        let is_lost = named.is_some_and(|link| prefix::is_ours(link) && !Path::new(link).exists());
        if is_lost && self.agent == Agent::Claude && self.scope != SettingsScope::Managed {
            let _lock = Ledger::lock_for(Effect::Real, folders)?;
            AdoptionPlan::for_prefix(self.scope, self.bases())?.carry_out(&mut Ledger::read(folders)?, folders)?;
        }
        Ok(())
    }

    /// Saves the entries. The file is read anew, since the agent may have saved it while plugins were compiled.
    pub fn install(&self) -> Result<SettingsFile> {
        files::edit_afresh(|| {
            let settings = self.draft_install()?;
            self.blank_record(&settings).note(&settings)?;
            self.save(&settings).map(|()| settings)
        })
    }

    pub fn uninstall(&self) -> Result<SettingsFile> {
        files::edit_afresh(|| {
            let settings = self.draft_uninstall()?;
            self.save(&settings)?;
            self.blank_record(&settings).forget();
            Ok(settings)
        })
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
        if let Some(blank) = self.blank_record(&settings).text().filter(|_| settings.is_changed()) {
            settings.empty_to(blank);
        }
        Ok(settings)
    }

    fn blank_record(&self, settings: &SettingsFile) -> BlankRecord {
        BlankRecord::of(&settings.path, &self.installation.folders)
    }

    fn save(&self, settings: &SettingsFile) -> Result<()> {
        if self.scope != SettingsScope::Managed {
            return settings.save_if_changed();
        }
        // Every user's agent must be able to enter the folders that this makes.
        permissions::make_new_files_public();
        settings.save_if_changed().context("managed settings need root")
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
