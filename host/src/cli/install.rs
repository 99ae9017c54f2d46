use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::Args;

use super::manage::fetch;
use super::pipeline::Installation;
use super::terminal::{self, outside};
use crate::agent::settings::SettingsFile;
use crate::agent::{Agent, Places, Scope, is_ours};
use crate::config;
use crate::hook::{Hook, Mode};
use crate::sandbox::Sandbox;

/// Nobody's tool call waits for a command that compiles ahead.
const COMPILE_TIME: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Install {
    /// Which settings file to edit
    #[arg(long, value_enum, default_value_t = Scope::User)]
    scope: Scope,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn install(self) -> Result<()> {
        let installation = Installation::open()?;
        let program = env::current_exe()?;
        let quoted = shlex::try_quote(program.to_str().context("hookcell's own path is not UTF-8; move it")?)?;
        let settings = SettingsFile::open(&self.settings_path(&installation)?)?;
        settings.set_entries(&Agent::Claude.entries(&quoted), &is_ours)?;
        if !self.dry_run {
            fetch::pinned(&installation, self.scope == Scope::Managed).context("nothing was installed")?;
        }
        // A config that cannot run would block every tool call from the moment of installing.
        let hooks = config::hooks(&installation.plugins(), Vec::new())?;
        if !self.dry_run {
            precompile(&installation, &hooks).context("nothing was installed")?;
        }
        self.save(&settings, "Installed in", "Already installed in")
    }

    pub fn uninstall(self) -> Result<()> {
        let settings = SettingsFile::open(&self.settings_path(&Installation::open()?)?)?;
        settings.set_entries(&[], &is_ours)?;
        self.save(&settings, "Removed from", "Not installed in")
    }

    fn settings_path(&self, installation: &Installation) -> Result<PathBuf> {
        let places = Places { home: &installation.folders.home, root: &config::project_root(&env::current_dir()?) };
        Agent::Claude.settings_file(self.scope, places).context("the agent has no such settings")
    }

    fn save(&self, settings: &SettingsFile, changed: &str, unchanged: &str) -> Result<()> {
        let path = outside(settings.path.display());
        if !settings.is_changed() {
            terminal::say(format_args!("{unchanged} {path}"));
        } else if self.dry_run {
            let after = settings.text();
            terminal::say(outside(
                similar::TextDiff::from_lines(&settings.before, &after).unified_diff().header(&path, &path),
            ));
        } else {
            settings.save()?;
            terminal::say(format_args!("{changed} {path}"));
        }
        Ok(())
    }
}

/// Compiles each hook's plugin, so that no call has to.
pub fn precompile(installation: &Installation, hooks: &[Hook]) -> Result<()> {
    installation.cache.as_ref().err().into_iter().for_each(terminal::warning);
    let plugins = installation.plugins();
    let mut sandbox = Sandbox::new(&plugins);
    for hook in hooks.iter().filter(|hook| hook.mode != Mode::Off) {
        let plugin = hook.plugin.as_ref().map_err(|cause| anyhow!("{cause}"));
        let prepared =
            plugin.and_then(|plugin| sandbox.prepare(&hook.source, &plugin.digest, Instant::now() + COMPILE_TIME));
        prepared.with_context(|| format!("the hook `{}` cannot run", hook.name))?;
    }
    Ok(())
}
