use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::terminal::{self, GOOD};
use crate::builder::template::{self, Language};

/// Start a plugin: a small working guard, with its manifest and cases
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct New {
    /// The plugin's name, and the folder to make
    name: PathBuf,
    #[arg(long, value_name = "LANGUAGE", default_value = "rust", ignore_case = true)]
    lang: Language,
}

const EXAMPLES: &str = "\
Examples:
  hookcell new no-force-push
  hookcell new lint --lang python";

impl New {
    pub fn execute(self) -> Result<()> {
        template::write_project(&self.name, self.lang)?;
        let folder = terminal::outside(shlex::try_quote(&self.name.to_string_lossy())?);
        terminal::say(format_args!("{GOOD}Made{GOOD:#} {folder}. Build and test it with `hookcell test {folder}`."));
        Ok(())
    }
}
