//! Go, as a plain program for WASI preview1.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::toolchain::{self, Toolchain};

pub fn build(folder: &Path, _: &Toolchain) -> Result<Vec<u8>> {
    let scratch = toolchain::scratch_folder()?;
    let wasm = scratch.path().join("plugin.wasm");
    toolchain::progress("Compiling", format!("{} with go", folder.display()));
    let mut go = Command::new("go");
    // `-w` leaves out debugging information, and keeps the names that a crash shows.
    go.args(["build", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-o"]).arg(&wasm);
    toolchain::run(go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]).current_dir(folder))?;
    toolchain::read_product(&wasm)
}
