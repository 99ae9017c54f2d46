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
        let cwd = match event.and_then(|event| event.text(&["cwd"])).map(PathBuf::from) {
            Some(cwd) if cwd.is_absolute() => cwd,
            _ => env::current_dir()?,
        };
        let agent = event.map(Agent::of_event).unwrap_or_default();
        Ok(Self { start: agent.adapter().start_folder().unwrap_or_else(|| cwd.clone()), cwd })
    }
}
