use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::install;
use super::terminal::{self, GOOD};
use crate::builder::{self, Toolchain, toolchain};
use crate::config::Entry;
use crate::model::{Layer, Name, Size, Source};
use crate::store::Installation;
use crate::store::{Folders, files};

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
    let hook = Entry::default().into_hook(Name::from_lossy("plugin"), Layer::User, source, &installation.plugins());
    install::precompile(installation, &[hook])
}

pub fn default_output(path: &Path) -> Result<PathBuf> {
    if path.is_dir() {
        return Ok(path.join(format!("{}.wasm", builder::read_manifest(path)?.0.name)));
    }
    Ok(path.with_extension("wasm"))
}

/// Builds a folder or a script. A build that fails leaves `output` as it was.
pub fn build(path: &Path, output: &Path, folders: &Folders) -> Result<Size> {
    ensure!(!output.is_dir(), "{} is a folder; name the file to write, as in -o plugin.wasm", output.display());
    let holds_other = files::read(output, crate::plugin::MAX_PLUGIN_BYTES)
        .is_ok_and(|bytes| !bytes.is_empty() && !bytes.starts_with(b"\0asm"));
    ensure!(!holds_other, "{} is not a plugin, so it is not replaced; name another file with -o", output.display());
    let build = if path.is_dir() { builder::build_folder } else { builder::build_script };
    let wasm = build(path, &Toolchain::new(folders))?;
    files::write_users(output, &wasm).map(|()| Size(wasm.len() as u64))
}
