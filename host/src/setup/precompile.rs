//! Compiles plugins ahead of their first call, which also shows that they can run.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::trial;
use crate::config::Entry;
use crate::confine;
use crate::model::{Hook, Layer, Mode, Name, Source};
use crate::sandbox::Sandbox;
use crate::store::Installation;

/// Nobody's tool call waits for a command that compiles ahead.
const COMPILE_TIME: Duration = Duration::from_secs(600);

/// Compiles each hook's plugin, so that no call has to, and checks its time limit and its config.
pub fn precompile(installation: &Installation, hooks: &[Hook]) -> Result<()> {
    let plugins = installation.plugins();
    let mut sandbox = Sandbox::new(&plugins);
    for hook in hooks.iter().filter(|hook| hook.mode != Mode::Off) {
        let mut check = || {
            trial::check_time(hook)?;
            prepare(&mut sandbox, hook)?;
            trial::check_config(installation, hook)
        };
        check().with_context(|| format!("the hook `{}` cannot run", hook.name))?;
    }
    Ok(())
}

/// Compiles a plugin that no hook has yet.
pub fn precompile_source(installation: &Installation, source: Source) -> Result<()> {
    let plugins = installation.plugins();
    let hook = Entry::default().into_hook(Name::from_lossy("plugin"), Layer::User, source, &plugins);
    prepare(&mut Sandbox::new(&plugins), &hook).context("the plugin cannot run")
}

/// For a command, this proves that the machine can confine one.
fn prepare(sandbox: &mut Sandbox, hook: &Hook) -> Result<()> {
    match (&hook.plugin, &hook.source) {
        (Err(cause), _) => Err(anyhow!("{cause}")),
        (Ok(_), Source::Command(_)) if hook.grants.unconfined => Ok(()),
        (Ok(_), Source::Command(_)) => confine::prove(),
        (Ok(plugin), source) => sandbox.prepare(source, &plugin.digest, Instant::now() + COMPILE_TIME),
    }
}
