//! C, as a plain program for WASI preview1.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::toolchain::{self, Toolchain};

/// A stack that comes first traps when it overflows, and overwrites nothing.
const FLAGS: [&str; 4] = ["-O2", "-Wall", "-Wl,--strip-debug", "-Wl,--stack-first,-z,stack-size=1048576"];

/// Compiles every `.c` file in `folder`.
pub fn build(folder: &Path, _: &Toolchain) -> Result<Vec<u8>> {
    let scratch = toolchain::scratch_folder()?;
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
    toolchain::read_product(&wasm)
}

fn clang() -> Command {
    let mut clang;
    if let Some(sdk) = env::var_os("WASI_SDK_PATH") {
        // A wasi-sdk knows its own target.
        clang = Command::new(Path::new(&sdk).join("bin/clang"));
    } else {
        clang = Command::new("clang");
        clang.arg("--target=wasm32-wasi");
    }
    clang.args(FLAGS);
    clang
}
