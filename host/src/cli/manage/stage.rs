use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::{terminal, warnings};
use crate::setup;
use crate::store::Installation;

/// As root, put the plugins that a managed config pins where every user finds them, and check that it can run
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stage {
    /// A managed config that is not in place yet [default: the one in force]
    file: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  sudo hookcell stage next.toml && sudo install -m 644 next.toml /etc/hookcell/hookcell.toml";

impl Stage {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let file = setup::managed_file(&installation.folders, self.file.as_deref())?;
        let staged: Vec<_> = file.pinned().map(|name| format!("Staged `{name}`")).collect();
        warnings::about_cache(&installation);
        setup::stage(&installation, file)?;
        staged.iter().for_each(terminal::say);
        if staged.is_empty() {
            terminal::say("Nothing to stage: no hook has a `sha256`");
        }
        Ok(())
    }
}
