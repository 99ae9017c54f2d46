use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::terminal::{self, GOOD};
use super::warnings;
use crate::builder::toolchain;
pub use crate::builder::{build, default_output};
use crate::model::Source;
use crate::setup;
use crate::store::Installation;

/// Build a plugin from its folder, or from an unchanged Python, JavaScript or TypeScript script
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Build {
    /// A folder with a plugin.toml, or one script
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Where to put the plugin [default: NAME.wasm in the folder, or beside the script]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  hookcell build
  hookcell build .claude/hooks/guard.py -o guard.wasm";

impl Build {
    pub fn execute(self) -> Result<()> {
        let output = self.output.map_or_else(|| default_output(&self.path), Ok)?;
        let installation = Installation::open()?;
        let bytes = build(&self.path, &output, &installation.folders)?;
        precompile(Source::File(std::path::absolute(&output)?), &installation)?;
        terminal::say(format_args!("{GOOD}Built{GOOD:#} {} ({bytes})", terminal::outside(output.display())));
        Ok(())
    }
}

/// Shows that a plugin can run here, and spares its first call the wait.
pub fn precompile(source: Source, installation: &Installation) -> Result<()> {
    toolchain::progress("Preparing", source.to_string());
    warnings::about_cache(installation);
    setup::precompile_source(installation, source)
}
