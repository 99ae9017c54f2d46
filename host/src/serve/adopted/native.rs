//! Which hook an agent has started, and what it is granted.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};

use super::AdoptedCall;
use crate::adopt::identity::Owner;
use crate::adopt::project_env;
use crate::agent::Agent;
use crate::config::{ConfigFile, Policy, proposal};
use crate::model::{Grants, Hook, Name, Size, Time};

/// A native hook, as its caller has named it.
pub struct Native {
    pub command: Command,
    /// The command as a shell line.
    pub line: String,
    pub name: Name,
    /// Claude Code's folder for this user.
    pub agent_folder: PathBuf,
    pub overrides: Overrides,
}

/// What the command line lays over the user's config.
#[derive(Default)]
pub struct Overrides {
    pub grants: Option<Grants>,
    pub time: Option<Time>,
    pub memory: Option<Size>,
}

impl Native {
    /// A hook whose code the project's `env` can choose counts as the project's, and has only such a hook's grants.
    pub(super) fn demote_if_steered(&mut self, call: &AdoptedCall) {
        let has_projects_env = call.caller.agent == Some(Agent::Claude) && env::var_os("CLAUDE_PROJECT_DIR").is_some();
        if has_projects_env
            && !self.name.starts_with("project.")
            && project_env::chooses_code(&call.whereabouts.start, &self.agent_folder)
        {
            self.name = Owner::Project(call.root.clone()).rename(&self.name);
            self.overrides.grants = None;
        }
    }

    /// The hook under the user's config, the command line and the managed policy.
    pub(super) fn hook(&self, call: &AdoptedCall, config: &ConfigFile, policy: &Policy) -> Result<Hook> {
        let Self { name, overrides, .. } = self;
        let mut entry = config.adopted(name);
        if let Some(more) = &overrides.grants {
            let mut grants = toml::Table::try_from(&entry.grant)?;
            proposal::add_grants(&mut grants, toml::Table::try_from(more)?);
            entry.grant = grants.try_into()?;
        }
        entry.limits.time = overrides.time.or(entry.limits.time);
        entry.limits.memory = overrides.memory.or(entry.limits.memory);
        if let Some(fault) = entry.grant.native_fault() {
            bail!("`{name}` {fault}");
        }
        let mut hook = entry.into_hook(name.clone(), &self.line);
        policy.bind(&mut hook, &call.root, &call.installation.plugins());
        if let Err(cause) = &hook.plugin {
            bail!("[adopted.{name}] cannot run: {cause}");
        }
        Ok(hook)
    }
}
