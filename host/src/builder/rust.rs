//! Rust, through cargo.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::toolchain::{self, Toolchain};

const TARGET: &str = "wasm32-wasip2";

/// One line of cargo's JSON output.
#[derive(Deserialize)]
struct CargoMessage {
    filenames: Vec<PathBuf>,
}

/// Builds the crate in `folder`, wherever its workspace keeps what it builds.
pub fn build(folder: &Path, _: &Toolchain) -> Result<Vec<u8>> {
    check_target(folder)?;
    let arguments = ["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"];
    let messages = toolchain::output(Command::new("cargo").args(arguments).current_dir(folder))?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<CargoMessage>(line).ok());
    let wasm = artifacts.flat_map(|it| it.filenames).rfind(|file| file.extension().is_some_and(|it| it == "wasm"));
    toolchain::read_product(
        &wasm.context("cargo made no .wasm; set crate-type = [\"cdylib\"] under [lib] in Cargo.toml")?,
    )
}

fn check_target(folder: &Path) -> Result<()> {
    let mut rustc = Command::new("rustc");
    rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(folder);
    let libraries = toolchain::output(&mut rustc)?;
    ensure!(Path::new(libraries.trim()).is_dir(), "Rust lacks the target {TARGET}; run `rustup target add {TARGET}`");
    Ok(())
}
