use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::adopt;
use super::manage::fetch;
use super::terminal::{self, outside};
use crate::adopt::{Ledger, prefix};
use crate::agent::claude::MANAGED_ONLY;
use crate::agent::settings::SettingsFile;
use crate::agent::{self, Agent, Places, SettingsScope};
use crate::config::{Layers, Project};
use crate::confine;
use crate::model::{Hook, Mode, Source};
use crate::sandbox::Sandbox;
use crate::store::Installation;

/// Nobody's tool call waits for a command that compiles ahead.
const COMPILE_TIME: Duration = Duration::from_secs(600);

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
        self.edit.install()
    }
}

impl Uninstall {
    pub fn execute(self) -> Result<()> {
        self.edit.uninstall()
    }
}

impl Edit {
    fn install(self) -> Result<()> {
        let installation = Installation::open()?;
        let root = Project::find(&installation.folders, &env::current_dir()?).root;
        let places = Places { home: &installation.folders.home, root: &root };
        let mut settings = self.open(places)?;
        if let Some(version) = self.agent.format_version().filter(|_| self.scope != SettingsScope::Local) {
            settings.set("version", Some(version.into()))?;
        }
        settings.set_ours(&self.agent.entries(&agent::program()?, self.scope))?;
        if self.managed_only {
            settings.set(MANAGED_ONLY.key, Some(true.into()))?;
        }
        if self.scope == SettingsScope::Managed {
            ensure_runs_for_all(&env::current_exe()?)?;
        }
        if !self.dry_run {
            fetch::pinned(&installation, self.scope == SettingsScope::Managed).context("nothing was installed")?;
        }
        // A config that cannot run would block every tool call from the moment of installing.
        let hooks = Layers::here(&installation.plugins())?.hooks;
        if !self.dry_run {
            precompile(&installation, &hooks).context("nothing was installed")?;
            Ledger::keep_installed(&installation.folders, &settings.path)?;
            // The agent starts its shell commands through these, and this program may have moved.
            Ledger::read(&installation.folders)?.links().filter(|link| link.is_symlink()).try_for_each(prefix::aim)?;
        }
        self.save(&settings, "Installed in", "Already installed in")?;
        self.advise(&settings, places);
        Ok(())
    }

    fn uninstall(self) -> Result<()> {
        let installation = Installation::open()?;
        let root = Project::find(&installation.folders, &env::current_dir()?).root;
        let places = Places { home: &installation.folders.home, root: &root };
        let local = self.open(places)?.path;
        let is_affected = |agent: Agent, file: &Path| {
            agent == self.agent && (self.scope != SettingsScope::Local || file.parent() == local.parent())
        };
        adopt::undo(&installation, &is_affected, self.dry_run)?;
        let mut settings = self.open(places)?;
        settings.set_ours(&[])?;
        if self.managed_only {
            settings.set(MANAGED_ONLY.key, None)?;
        }
        self.save(&settings, "Removed from", "Not installed in")?;
        if self.agent.switches(self.scope, settings.json()).contains(&MANAGED_ONLY) {
            terminal::warning("`allowManagedHooksOnly` still silences every user's hooks; --managed-only removes it");
        }
        Ok(())
    }

    fn open(&self, places: Places) -> Result<SettingsFile> {
        ensure!(
            !self.managed_only || (self.agent, self.scope) == (Agent::Claude, SettingsScope::Managed),
            "--managed-only is a setting of Claude Code's, and counts only with --scope managed"
        );
        let Some(path) = self.agent.settings_file(self.scope, places) else {
            bail!("{} has no settings that are for one project and only for you; use --scope user", self.agent.title());
        };
        self.agent.open(&path)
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
            if self.scope == SettingsScope::Managed {
                // Every user's agent must be able to enter the folders that this makes.
                rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
                settings.save().context("managed settings need root")?;
            } else {
                settings.save()?;
            }
            terminal::say(format_args!("{changed} {path}"));
        }
        Ok(())
    }

    /// What stands between this install and a guarded user.
    fn advise(&self, settings: &SettingsFile, places: Places) {
        for (scope, path) in self.agent.loaded_files(places) {
            let switches = self.agent.open(&path).map(|file| self.agent.switches(scope, file.json()));
            for switch in
                switches.iter().flatten().filter(|it| self.scope != SettingsScope::Managed || !it.spares_managed)
            {
                terminal::warning(format_args!("`{}` in {} switches hooks off", switch.key, path.display()));
            }
        }
        if let Err(error) = self.agent.open_accepted(&settings.path) {
            terminal::warning(format_args!("{} ignores every hook in the file: {error:#}", self.agent.title()));
        }
        if self.scope == SettingsScope::Managed
            && fs::metadata(&settings.path).is_ok_and(|file| file.mode() & 0o004 == 0)
        {
            terminal::warning(format_args!("{} guards only the users who may read it", settings.path.display()));
        }
        self.agent.next_step(self.scope).into_iter().for_each(terminal::say);
        match (self.agent, self.scope) {
            (Agent::Claude, SettingsScope::Managed) if settings.json()[MANAGED_ONLY.key] != true => terminal::say(
                "Users' native hooks still run, outside the policy. To silence them, add --managed-only, which sets \
                 `allowManagedHooksOnly`.",
            ),
            (Agent::Claude, SettingsScope::User) => {
                for other in Agent::ALL.into_iter().filter(|other| *other != self.agent && lacks_us(*other, places)) {
                    terminal::say(format_args!("Found {}: hookcell install --agent {}", other.title(), other.name()));
                }
            }
            _ => {}
        }
    }
}

/// Whether the agent is on this machine, with no entry of ours in its own settings.
fn lacks_us(agent: Agent, places: Places) -> bool {
    let folders: Vec<PathBuf> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    let is_here = agent.folder(places.home).is_dir() || folders.iter().any(|it| it.join(agent.name()).is_file());
    let has_us = |path: PathBuf| agent.open(&path).is_ok_and(|file| file.entries().iter().any(|it| it.is_ours));
    is_here
        && ![SettingsScope::User, SettingsScope::Managed]
            .into_iter()
            .filter_map(|it| agent.settings_file(it, places))
            .any(has_us)
}

/// A managed entry that some user cannot run would block all that their agent does.
fn ensure_runs_for_all(program: &Path) -> Result<()> {
    let is_closed = |path: &&Path| fs::metadata(path).is_ok_and(|metadata| metadata.mode() & 0o001 == 0);
    let Some(closed) = program.ancestors().find(is_closed) else { return Ok(()) };
    bail!(
        "other users cannot run {}, because {} is closed to them; copy hookcell to /usr/local/bin and install from there",
        program.display(),
        closed.display()
    )
}

/// Compiles each hook's plugin, so that no call has to.
pub fn precompile(installation: &Installation, hooks: &[Hook]) -> Result<()> {
    installation.cache.as_ref().err().into_iter().for_each(terminal::warning);
    let plugins = installation.plugins();
    let mut sandbox = Sandbox::new(&plugins);
    for hook in hooks.iter().filter(|hook| hook.mode != Mode::Off) {
        let plugin = hook.plugin.as_ref().map_err(|cause| anyhow!("{cause}"));
        let prepared = plugin.and_then(|plugin| match hook.source {
            Source::Command(_) if hook.grants.unconfined => Ok(()),
            Source::Command(_) => confine::prove(),
            _ => sandbox.prepare(&hook.source, &plugin.digest, Instant::now() + COMPILE_TIME),
        });
        prepared.with_context(|| format!("the hook `{}` cannot run", hook.name))?;
    }
    Ok(())
}
