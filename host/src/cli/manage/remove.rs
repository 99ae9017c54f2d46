use anyhow::Result;
use clap::Args;

use crate::cli::terminal::{self, outside};
use crate::cli::warnings;
use crate::config::{ConfigScope, LayerFile};
use crate::setup::{self, Removal};
use crate::store::Installation;

/// Remove a hook, or turn a default guard off
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Remove {
    /// The hook, as `hookcell list` names it
    name: String,
    /// Which hookcell.toml to remove it from [default: yours or the project's, whichever has it]
    #[arg(long, value_enum)]
    scope: Option<ConfigScope>,
}

const EXAMPLES: &str = "\
Examples:
  hookcell remove lint
  hookcell remove command-guard    Sets its mode to off; `hookcell add builtin:command-guard` undoes that";

impl Remove {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let name = &self.name;
        let sweep = setup::Sweep::before_dropping(&installation);
        let (done, saved) = match setup::remove(&LayerFile::holding(&installation, name, self.scope)?, name)? {
            Removal::Removed(saved) => ("Removed", saved),
            Removal::TurnedOff(saved) => ("Turned off", saved),
        };
        sweep.run();
        warnings::about_trust(&saved);
        terminal::say(outside(format_args!("{done} `{name}` in {}", saved.editor.path.display())));
        Ok(())
    }
}
