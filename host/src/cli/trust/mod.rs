mod changes;
mod secrets;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use super::describe::{self, shown};
use super::prompt::Consent;
use super::{terminal, warnings};
use crate::config::{Approval, Project};
use crate::setup::{PendingTrust, ProjectFile};
use crate::store::{CONFIG_FILE, Folders, Installation, files};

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
        if self.revoke {
            return revoke(&installation.folders, &project);
        }
        self.approve(&installation, &project).map_err(|error| anyhow!(secrets::hidden(&format!("{error:#}"))))
    }

    fn approve(&self, installation: &Installation, project: &Project) -> Result<()> {
        files::ensure_not_dangling(&installation.folders.trust())?;
        let path = project.config_folder().join(CONFIG_FILE);
        if let Some(main) = project.main_checkout().filter(|_| !path.exists()) {
            bail!("this worktree has no {}, and its hooks run as approved for {}", path.display(), main.display());
        }
        let file = ProjectFile::read(project)?;
        for name in file.named_guards() {
            terminal::warning(format_args!("[hooks.{name}] in a project does not change your own `{name}`"));
        }
        let mut pending = file.resolve(installation).context("nothing was trusted")?;
        if pending.is_new() {
            show(&pending, &path);
            self.consent.ask("Trust this project's hooks?")?;
        } else if let Some(before) = pending.before {
            // A worktree that is as its main checkout goes on following that.
            pending.approval.project = before.project.clone();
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
    let Some(trust) = &project.trust else {
        terminal::say(format_args!("{root} is not trusted"));
        return Ok(());
    };
    if let Some(main) = project.main_checkout().filter(|main| main.exists()) {
        bail!(
            "this worktree runs the hooks that are approved for {}, so nothing was revoked; to run none in this \
             worktree alone, trust an empty {CONFIG_FILE} here",
            main.display()
        );
    }
    files::ensure_not_dangling(&folders.trust())?;
    Approval::revoke(folders, project.main_checkout().unwrap_or(&trust.key))?;
    match Project::find(folders, &project.root).main_checkout() {
        Some(main) => terminal::say(format_args!("{root} now runs the hooks of {}", shown(&main.to_string_lossy()))),
        None => terminal::say(format_args!("The hooks of {root} no longer run")),
    }
    Ok(())
}
