use anyhow::Result;
use clap::Args;

use super::{Scope, Target};
use crate::cli::pipeline::Installation;
use crate::cli::terminal::{self, outside};
use crate::config::DEFAULT_GUARDS;
use crate::hook::{Layer, Mode};

/// Remove a hook, or turn a default guard off
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Remove {
    /// The hook, as `hookcell list` names it
    name: String,
    /// Which hookcell.toml to remove it from [default: yours or the project's, whichever has it]
    #[arg(long, value_enum)]
    scope: Option<Scope>,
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
        let plugin = target.draft()?.keys(name).and_then(|mut keys| keys.remove("plugin"));
        let is_guard = DEFAULT_GUARDS.contains(&name)
            && target.layer != Layer::Project
            && plugin.is_none_or(|plugin| plugin.as_str() == Some(&format!("builtin:{name}")));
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
