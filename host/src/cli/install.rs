use anyhow::Result;
use clap::Args;
use similar::TextDiff;

use super::terminal::{self, outside};
use super::{adopt, warnings};
use crate::adopt::Effect;
use crate::agent::{Agent, SettingsFile, SettingsScope};
use crate::setup::{Advice, Installer, Sweep};
use crate::store::Installation;

/// Register hookcell in the agent's settings, and compile the configured plugins
#[derive(Args)]
#[command(after_help = INSTALL_EXAMPLES)]
pub struct Install {
    #[command(flatten)]
    edit: Edit,
}

const INSTALL_EXAMPLES: &str = "\
Examples:
  hookcell install
  hookcell install --agent codex --dry-run
  sudo hookcell install --scope managed --managed-only";

/// Take hookcell out of the agent's settings, and undo what `adopt` changed in them
#[derive(Args)]
#[command(after_help = UNINSTALL_EXAMPLES)]
pub struct Uninstall {
    #[command(flatten)]
    edit: Edit,
}

const UNINSTALL_EXAMPLES: &str = "\
Examples:
  hookcell uninstall
  hookcell uninstall --agent gemini --dry-run
  hookcell uninstall --scope local";

#[derive(Args)]
struct Edit {
    /// Whose settings to edit
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
    /// Which settings file to edit. None is a shared one, whose entry would block a teammate who lacks hookcell
    #[arg(long, value_enum, default_value_t = SettingsScope::User)]
    scope: SettingsScope,
    /// Also set or remove Claude Code's `allowManagedHooksOnly`, which silences every hook that is not managed
    #[arg(long)]
    managed_only: bool,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let installer = self.edit.installer(&installation)?;
        let mut settings = installer.draft_install()?;
        if self.edit.dry_run {
            installer.configured_hooks()?;
        } else {
            warnings::about_cache(&installation);
            for fault in installer.prepare(&settings)? {
                terminal::warning(format_args!("{fault:#}"));
            }
            settings = installer.install()?;
            Sweep::of_old_copies(&installation).run();
        }
        self.edit.report(&settings, "Installed in", "Already installed in");
        installer.advice_after_install(&settings).into_iter().for_each(print);
        Ok(())
    }
}

impl Uninstall {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let installer = self.edit.installer(&installation)?;
        let effect = if self.edit.dry_run { Effect::DryRun } else { Effect::Real };
        adopt::undo(&installation, &installer.adopted_files()?, effect)?;
        let settings = if self.edit.dry_run { installer.draft_uninstall()? } else { installer.uninstall()? };
        self.edit.report(&settings, "Removed from", "Not installed in");
        installer.advice_after_uninstall(&settings).into_iter().for_each(print);
        Ok(())
    }
}

impl Edit {
    fn installer<'a>(&self, installation: &'a Installation) -> Result<Installer<'a>> {
        let installer = Installer::new(installation, self.agent, self.scope)?;
        if self.managed_only { installer.with_managed_only() } else { Ok(installer) }
    }

    fn report(&self, settings: &SettingsFile, changed: &str, unchanged: &str) {
        let path = outside(settings.path.display());
        if !settings.is_changed() {
            terminal::say(format_args!("{unchanged} {path}"));
        } else if self.dry_run {
            let after = settings.text();
            terminal::say(outside(TextDiff::from_lines(&settings.before, &after).unified_diff().header(&path, &path)));
        } else {
            terminal::say(format_args!("{changed} {path}"));
        }
    }
}

fn print(advice: Advice) {
    match advice {
        Advice::Warning(warning) => terminal::warning(warning),
        Advice::NextStep(step) => terminal::say(step),
    }
}
