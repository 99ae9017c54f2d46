use anyhow::Result;
use clap::Args;

use super::{ConfigScope, Target, is_default_guard};
use crate::cli::terminal::{self, outside};
use crate::model::{Layer, Mode};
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
        let (installation, name) = (Installation::open()?, self.name.as_str());
        let target = Target::holding(&installation, name, self.scope)?;
        // Without its entry, a default guard would be back.
        let is_guard =
            target.layer != Layer::Project && is_default_guard(name, &target.draft()?.keys(name).unwrap_or_default());
        let saved = target.edit(|editor| {
            if is_guard {
                return editor.set(name, "mode", Some(Mode::Off));
            }
            editor.remove(name);
            Ok(())
        })?;
        let done = if is_guard { "Turned off" } else { "Removed" };
        terminal::say(outside(format_args!("{done} `{name}` in {}", saved.path.display())));
        Ok(())
    }
}
