use anyhow::{Result, ensure};
use clap::Args;

use crate::cli::describe::{self, prose, shown};
use crate::cli::prompt::Consent;
use crate::cli::terminal::{self, BOLD};
use crate::cli::warnings;
use crate::config::{ConfigScope, LayerFile};
use crate::model::{Hook, Name, Source};
use crate::setup::{self, PendingUpdate, UpdatePlan};
use crate::store::Installation;

/// Pin what a hook's tag, address or file holds now; if that asks for more, or is a project's, ask first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Update {
    /// The hooks [default: all of yours and the trusted project's that are pinned or remote]
    #[arg(value_name = "NAME", value_parser = super::checked::<Name>)]
    names: Vec<Name>,
    /// Which hookcell.toml to update
    #[arg(long, value_enum)]
    scope: Option<ConfigScope>,
    /// Move one hook to another source, such as a newer tag
    #[arg(long, value_name = "SOURCE")]
    to: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell update --dry-run
  hookcell update lint --to oci://registry.example.com/hooks/lint:2";

impl Update {
    pub fn execute(self) -> Result<()> {
        ensure!(self.to.is_none() || self.names.len() == 1, "--to needs the name of one hook");
        let installation = Installation::open()?;
        let hooks = setup::hooks_to_update(&installation, &self.names, self.scope)?;
        if hooks.is_empty() {
            terminal::say("Nothing to update: no hook is pinned, and builtins follow the binary");
        }
        let sweep = setup::Sweep::before_dropping(&installation);
        // One registry that is down should not hold back the other hooks.
        let mut failed = 0;
        for (file, name) in &hooks {
            if let Err(error) = self.update(file, name) {
                terminal::error(&error.context(format!("`{name}` was not updated")));
                failed += 1;
            }
        }
        if !self.dry_run {
            sweep.run();
        }
        ensure!(failed == 0, "{failed} of {} not updated", hooks.len());
        Ok(())
    }

    fn update(&self, file: &LayerFile, name: &Name) -> Result<()> {
        match UpdatePlan::new(file, name, self.to.as_deref())? {
            UpdatePlan::Command => terminal::say(format_args!("`{name}` is a command, which has no pin")),
            UpdatePlan::DefaultGuard => {
                terminal::say(format_args!("`{name}` is a default guard, which follows the binary"))
            }
            UpdatePlan::Pending(update) => {
                if update.is_new {
                    self.show_and_ask(&update)?;
                }
                if !self.dry_run {
                    warnings::about_cache(file.installation);
                    warnings::about_trust(&update.carry_out()?);
                }
                if !update.is_new {
                    terminal::say(format_args!("`{name}` is up to date"));
                } else if !self.dry_run {
                    terminal::say(format_args!("Updated `{name}`"));
                }
            }
        }
        Ok(())
    }

    fn show_and_ask(&self, update: &PendingUpdate) -> Result<()> {
        let PendingUpdate { old, new, .. } = update;
        let difference = describe::difference(old, &new.hook);
        terminal::say([heading(old, &new.hook), describe::signers(&new.signers), difference.text].concat().trim_end());
        if !self.dry_run && (difference.needs_consent || update.is_unapproved) {
            self.consent.ask(&format!("Update `{}`?", old.name))?;
        }
        Ok(())
    }
}

fn heading(old: &Hook, new: &Hook) -> String {
    let version = |hook: &Hook| {
        let manifest = hook.manifest();
        manifest.map_or("an unknown version".into(), |manifest| prose(&manifest.version))
    };
    let from = |source: &Source| describe::field("From", [shown(&source.to_string())]);
    let digest = describe::field("SHA-256", new.plugin.iter().map(|plugin| plugin.digest.to_string()));
    format!("{BOLD}{}{BOLD:#} from {} to {}\n{}{digest}", new.name, version(old), version(new), from(&new.source))
}
