use std::env;
use std::path::PathBuf;

use anyhow::Result;

use super::Agent;
use crate::model::Event;

/// Where the agent was started, and where it is now.
pub struct Whereabouts {
    pub start: PathBuf,
    pub cwd: PathBuf,
}

impl Whereabouts {
    pub fn of(event: Option<&Event>) -> Result<Self> {
        let absolute = |path: PathBuf| path.is_absolute().then_some(path);
        let cwd = event.and_then(|event| absolute(event.text(&["cwd"])?.into())).map_or_else(env::current_dir, Ok)?;
        // The event's `cwd` follows the model's `cd`, and this variable does not. Codex lacks it, but starts its
        // hooks where the session began.
        let start = match event.is_some_and(|event| event.agent() == Agent::Codex.name()) {
            true => env::current_dir().ok(),
            false => env::var_os("CLAUDE_PROJECT_DIR").and_then(|folder| absolute(folder.into())),
        };
        Ok(Self { start: start.unwrap_or_else(|| cwd.clone()), cwd })
    }
}
