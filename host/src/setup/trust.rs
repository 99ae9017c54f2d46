//! Approves a project's `hookcell.toml`, with the very plugins that it names now.

use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::{copies, precompile};
use crate::config::{Approval, ConfigFile, Intake, Project};
use crate::model::{Hook, Layer, Name};
use crate::plugin::{Candidate, Shelf};
use crate::store::{CONFIG_FILE, Installation, files};

/// The file that is to be approved. It is read once, so what is shown is what is kept.
pub struct ProjectFile<'a> {
    project: &'a Project,
    text: String,
    config: ConfigFile,
}

/// An approval that is not saved yet.
pub struct PendingTrust<'a> {
    pub approval: Approval,
    /// The approval that it replaces.
    pub before: Option<&'a Approval>,
    /// The hooks that are not off.
    pub hooks: Vec<Hook>,
    /// The trusted project around this one, whose hooks it takes the place of.
    pub outer_project: Option<&'a Path>,
    installation: &'a Installation,
    folder: &'a Path,
    candidates: Vec<Candidate>,
}

impl<'a> ProjectFile<'a> {
    pub fn read(project: &'a Project) -> Result<Self> {
        let path = project.config_folder().join(CONFIG_FILE);
        let text = files::read_text(&path)?.with_context(|| {
            if project.trust.is_some() && project.config_folder() == project.root {
                format!("{} is gone; `hookcell trust --revoke` drops its hooks", path.display())
            } else {
                format!("there is no {}; `hookcell add --scope project` starts one", path.display())
            }
        })?;
        Ok(Self { project, config: ConfigFile::parse(Layer::Project, path, &text)?, text })
    }

    /// The default guards that it has a table for. That leaves the user's own guard as it is.
    pub fn named_guards(&self) -> impl Iterator<Item = &Name> {
        let entries = self.config.content.hooks.iter().map(|(name, entry)| (name, entry.get_ref()));
        entries.filter(|(_, entry)| entry.plugin.is_none() && entry.command.is_none()).map(|(name, _)| name)
    }

    /// Gets the plugin of each hook that is not off, within the policy.
    pub fn resolve(self, installation: &'a Installation) -> Result<PendingTrust<'a>> {
        let Self { project, text, config } = self;
        let folder = project.config_folder();
        let plugins = installation.plugins();
        let intake = Intake::new(&plugins, folder)?;
        let mut hooks = Vec::new();
        let mut candidates = Vec::new();
        let mut pins = IndexMap::new();
        for (name, _) in config.active() {
            let (hook, candidate) =
                intake.obtain(&config, name).with_context(|| format!("the hook `{name}` cannot run"))?;
            if let Some(digest) = candidate.pin() {
                pins.insert(name.clone(), digest.clone());
            }
            hooks.push(hook);
            candidates.push(candidate);
        }

        let (record, outer_project) = match &project.trust {
            Some(record) if folder == project.root => (Some(record), None),
            Some(_) => (None, Some(&*project.root)),
            None => (None, None),
        };
        let key = record.map_or_else(|| Project::key_of(folder), |record| record.key.clone());
        let before = record.and_then(|record| record.approval.as_ref().ok());
        let approval = Approval::new(key, text, pins);
        Ok(PendingTrust { approval, before, hooks, outer_project, installation, folder, candidates })
    }
}

impl PendingTrust<'_> {
    /// False if just this file and these plugins are approved already.
    pub fn is_new(&self) -> bool {
        let Approval { config, plugins, .. } = &self.approval;
        !self.before.is_some_and(|before| before.has_text(config) && before.plugins == *plugins)
    }

    /// The hooks that run until this is saved.
    pub fn old_hooks(&self) -> Vec<Hook> {
        let Some(before) = self.before else { return Vec::new() };
        before.file(self.folder).map(|file| before.hooks(file, &self.installation.plugins())).unwrap_or_default()
    }

    pub fn carry_out(&self) -> Result<()> {
        let folders = &self.installation.folders;
        let sweep = copies::Sweep::before_dropping(self.installation);
        self.installation.plugins().keep(&self.candidates, Shelf::Own, || {
            precompile(self.installation, &self.hooks)?;
            self.approval.save(folders)
        })?;
        copies::forget_unapproved(folders, self.folder);
        sweep.run();
        Ok(())
    }
}
