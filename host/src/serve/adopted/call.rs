use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::agent::{Caller, Whereabouts};
use crate::config::Project;
use crate::model::{Event, MAX_EVENT_BYTES, Size};
use crate::serve::stdin;
use crate::store::Installation;

/// What the agent sent, and from where.
pub struct AdoptedCall {
    pub installation: Installation,
    pub(super) caller: Caller,
    pub payload: Vec<u8>,
    pub whereabouts: Whereabouts,
    pub root: PathBuf,
}

impl AdoptedCall {
    /// `caller` keeps what the event shows of it, also on an error.
    pub(super) fn read(caller: &mut Caller) -> Result<Self> {
        let payload = if io::stdin().is_terminal() { Vec::new() } else { stdin::read_event()? };
        ensure!(
            payload.len() <= MAX_EVENT_BYTES,
            "the event is larger than the limit of {}",
            Size(MAX_EVENT_BYTES as u64)
        );
        // The hook gets the bytes as they came, and may make sense of what we cannot.
        let _ = caller.read(payload.clone());
        let installation = Installation::open()?;
        let whereabouts = Whereabouts::of(caller.event.as_ref())?;
        let root = Project::find(&installation.folders, &whereabouts.start).root;
        // A home folder that is a repository of dotfiles is not the project of an agent that starts below it.
        let root = if installation.folders.home.starts_with(&root) { whereabouts.start.clone() } else { root };
        Ok(Self { installation, caller: caller.clone(), payload, whereabouts, root })
    }

    pub fn event(&self) -> Option<&Event> {
        self.caller.event.as_ref()
    }
}
