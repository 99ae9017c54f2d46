//! Fetching what a config pins: for this user, or as root for every user.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::cli::install::precompile;
use crate::cli::terminal;
use crate::config::{ConfigFile, Intake, Project};
use crate::model::Layer;
use crate::plugin::Shelf;
use crate::store::Installation;
use crate::store::files;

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
        let file = match self.file {
            Some(path) => {
                let text = files::read_text(&path)?.with_context(|| format!("there is no {}", path.display()))?;
                ConfigFile::parse(Layer::Managed, std::path::absolute(path)?, &text)?
            }
            None => ConfigFile::read(Layer::Managed, installation.folders.managed())?,
        };
        let staged: Vec<_> = file.pinned().map(|name| format!("Staged `{name}`")).collect();
        precompile(&installation, &Intake::stage(&installation.plugins(), file)?)?;
        staged.iter().for_each(terminal::say);
        if staged.is_empty() {
            terminal::say("Nothing to stage: no hook has a `sha256`");
        }
        Ok(())
    }
}

/// Fetches what the managed config, the user's and the trusted project's pin, and is not on this machine. For
/// `every_user`, it stages what the managed config pins.
pub fn pinned(installation: &Installation, every_user: bool) -> Result<()> {
    let (folders, plugins) = (&installation.folders, installation.plugins());
    if every_user {
        return Intake::stage(&plugins, ConfigFile::read(Layer::Managed, folders.managed())?).map(drop);
    }
    let Project { root, trust, .. } = Project::find(folders, &env::current_dir()?);
    let files = [ConfigFile::read(Layer::Managed, folders.managed()), ConfigFile::read(Layer::User, &folders.config())];
    let intake = Intake::new(&plugins, &root)?;
    for file in files.into_iter().chain(trust.map(|trust| trust.approval?.file(&root))) {
        intake.fetch_pinned(&file?, Shelf::Own)?;
    }
    Ok(())
}
