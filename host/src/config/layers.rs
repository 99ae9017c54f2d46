//! All layers together, under the policy.

use std::path::Path;

use anyhow::{Error, Result};

use super::project::Approved;
use super::{ConfigFile, DEFAULT_GUARDS, Drift, Entry, Policy, Project};
use crate::model::{Hook, Layer, Name, Source};
use crate::plugin::Plugins;

pub struct Layers {
    /// Highest layer first, and each in file order.
    pub hooks: Vec<Hook>,
    pub policy: Policy,
    pub project: Project,
    pub drift: Option<Drift>,
    /// Why a lower layer's hooks are missing. It must not keep the other layers from running.
    pub broken: Vec<Error>,
}

impl Layers {
    /// The hooks for an agent that was started in `start`. Any that are `named` on the command line take the place of
    /// all but the managed ones.
    pub fn load(plugins: &Plugins, start: &Path, named: Result<Vec<Hook>>) -> Result<Self> {
        let mut managed = ConfigFile::read(Layer::Managed, plugins.folders.managed())?;
        let policy = managed.take_policy();
        let project = Project::find(plugins.folders, start);
        let approved = project.approved();
        let drift = approved.as_ref().ok().and_then(|approved| project.drift(approved.as_ref(), plugins));

        let runs_configured = named.as_ref().is_ok_and(Vec::is_empty);
        let users = if runs_configured { users_hooks(&managed, plugins) } else { named };
        let projects = approved.map(|approved| match approved {
            Some(Approved { approval, file }) if runs_configured => approval.hooks(file, plugins),
            _ => Vec::new(),
        });
        let mut hooks = managed.hooks(plugins);
        let mut broken = Vec::new();
        for layer in [users, projects] {
            match layer {
                Ok(more) => hooks.extend(more),
                Err(error) => broken.push(error),
            }
        }
        for hook in &mut hooks {
            policy.bind(hook, &project.root, plugins);
        }
        Ok(Self { hooks, policy, project, drift, broken })
    }

    /// The configured hooks for the current folder. A broken layer is an error.
    pub fn here(plugins: &Plugins) -> Result<Self> {
        let mut layers = Self::load(plugins, &std::env::current_dir()?, Ok(Vec::new()))?;
        match layers.broken.pop() {
            Some(error) => Err(error),
            None => Ok(layers),
        }
    }

    /// The managed hooks and the user's, as they would run in the project at `root`.
    pub fn hooks_for_all_projects(plugins: &Plugins, root: &Path) -> Result<Vec<Hook>> {
        let mut managed = ConfigFile::read(Layer::Managed, plugins.folders.managed())?;
        let policy = managed.take_policy();
        let users = users_hooks(&managed, plugins)?;
        let mut hooks = managed.hooks(plugins);
        hooks.extend(users);
        hooks.iter_mut().for_each(|hook| policy.bind(hook, root, plugins));
        Ok(hooks)
    }
}

fn users_hooks(managed: &ConfigFile, plugins: &Plugins) -> Result<Vec<Hook>> {
    let user = ConfigFile::read(Layer::User, &plugins.folders.config())?;
    let defaults: Vec<_> = (DEFAULT_GUARDS.into_iter())
        .filter(|name| !managed.names(name) && !user.names(name))
        .map(|name| {
            Entry::default().into_hook(Name::from_lossy(name), Layer::User, Source::Builtin(name.into()), plugins)
        })
        .collect();
    Ok(defaults.into_iter().chain(user.hooks(plugins)).collect())
}
