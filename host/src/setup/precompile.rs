//! Compiles plugins ahead of their first call, which also shows that they can run.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use crate::config::Entry;
use crate::confine;
use crate::model::{Hook, Layer, Mode, Name, Source};
use crate::sandbox::Sandbox;
use crate::store::Installation;

/// Nobody's tool call waits for a command that compiles ahead.
const COMPILE_TIME: Duration = Duration::from_secs(600);

/// Compiles each hook's plugin, so that no call has to. For a command, it proves that this machine can confine one.
pub fn precompile(installation: &Installation, hooks: &[Hook]) -> Result<()> {
    let plugins = installation.plugins();
    let mut sandbox = Sandbox::new(&plugins);
    for hook in hooks.iter().filter(|hook| hook.mode != Mode::Off) {
        let prepared = match (&hook.plugin, &hook.source) {
            (Err(cause), _) => Err(anyhow!("{cause}")),
            (Ok(_), Source::Command(_)) if hook.grants.unconfined => Ok(()),
            (Ok(_), Source::Command(_)) => confine::prove(),
            (Ok(plugin), source) => sandbox.prepare(source, &plugin.digest, Instant::now() + COMPILE_TIME),
        };
        prepared.with_context(|| format!("the hook `{}` cannot run", hook.name))?;
    }
    Ok(())
}

/// Compiles a plugin that no hook has yet.
pub fn precompile_source(installation: &Installation, source: Source) -> Result<()> {
    let hook = Entry::default().into_hook(Name::from_lossy("plugin"), Layer::User, source, &installation.plugins());
    precompile(installation, &[hook])
}
