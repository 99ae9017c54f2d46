mod changes;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;

use super::describe::{self, shown};
use super::prompt::Consent;
use super::{terminal, warnings};
use crate::config::{Approval, Project};
use crate::setup::{PendingTrust, ProjectFile};
use crate::store::{CONFIG_FILE, Folders, Installation};

/// Approve this project's hookcell.toml and its plugins, after seeing what changed
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Trust {
    #[command(flatten)]
    consent: Consent,
    /// Stop running this project's hooks
    #[arg(long)]
    revoke: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell trust
  hookcell trust --yes      On a CI runner, for a commit that has been reviewed
  hookcell trust --revoke";

impl Trust {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let project = Project::here(&installation.folders)?;
        if self.revoke { revoke(&installation.folders, &project) } else { self.approve(&installation, &project) }
    }

    fn approve(&self, installation: &Installation, project: &Project) -> Result<()> {
        let file = ProjectFile::read(project)?;
        for name in file.named_guards() {
            terminal::warning(format_args!("[hooks.{name}] in a project does not change your own `{name}`"));
        }
        let pending = file.resolve(installation).context("nothing was trusted")?;
        let path = project.config_folder().join(CONFIG_FILE);
        if pending.is_new() {
            show(&pending, &path);
            self.consent.ask("Trust this project's hooks?")?;
        }
        warnings::about_cache(installation);
        pending.carry_out().context("nothing was trusted")?;
        let done = if pending.is_new() { "Trusted" } else { "Already trusted:" };
        terminal::say(format_args!("{done} {}", shown(&path.to_string_lossy())));
        Ok(())
    }
}

fn show(pending: &PendingTrust, path: &Path) {
    terminal::say(changes::diff(path, pending.before.map_or("", |before| &before.config), &pending.approval.config));
    terminal::say(changes::in_words(&pending.old_hooks(), &pending.hooks).trim_end());
    if let Some(outer) = pending.outer_project {
        let outer = shown(&outer.to_string_lossy());
        let caution = format!("the hooks of {outer} will no longer run for an agent that starts in this folder");
        terminal::say(describe::warnings(vec![caution]).trim_end());
    }
}

fn revoke(folders: &Folders, project: &Project) -> Result<()> {
    let root = shown(&project.root.to_string_lossy());
    match &project.trust {
        Some(trust) => {
            Approval::revoke(folders, &trust.key)?;
            terminal::say(format_args!("The hooks of {root} no longer run"));
        }
        None => terminal::say(format_args!("{root} is not trusted")),
    }
    Ok(())
}
