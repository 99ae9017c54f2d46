//! C, as a plain program for WASI preview1.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{Toolchain, toolchain};

/// A stack that comes first traps when it overflows, and overwrites nothing.
const FLAGS: [&str; 4] = ["-O2", "-Wall", "-Wl,--strip-debug", "-Wl,--stack-first,-z,stack-size=1048576"];

/// Compiles every `.c` file in `folder`.
pub fn build(folder: &Path, _: &Toolchain) -> Result<Vec<u8>> {
    let scratch = toolchain::scratch()?;
    let wasm = scratch.path().join("plugin.wasm");
    let mut sources: Vec<_> = fs::read_dir(folder)?.flatten().map(|it| Path::new(".").join(it.file_name())).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    sources.sort();
    toolchain::progress("Compiling", format!("{} with clang", folder.display()));
    let compile = |sources: &[PathBuf]| toolchain::run(clang().args(sources).arg("-o").arg(&wasm).current_dir(folder));
    if let Err(error) = compile(&sources) {
        // If not even this builds, the fault is not in the author's code.
        let empty = scratch.path().join("empty.c");
        toolchain::write(&empty, "#include <stdio.h>\nint main(void) {}\n")?;
        compile(&[empty]).ok().with_context(|| toolchain::missing("clang for WASI", "clang"))?;
        return Err(error);
    }
    toolchain::product(&wasm)
}

fn clang() -> Command {
    let sdk = env::var_os("WASI_SDK_PATH").map(|sdk| Path::new(&sdk).join("bin/clang"));
    let mut clang = Command::new(sdk.as_deref().unwrap_or("clang".as_ref()));
    // A wasi-sdk knows its own target.
    clang.args(sdk.is_none().then_some("--target=wasm32-wasi")).args(FLAGS);
    clang
}
