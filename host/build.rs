//! Does ahead what would otherwise slow every call.

#[path = "src/plugin/section.rs"]
mod section;

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

fn main() -> Result<()> {
    tune_static_link()?;
    list_bundled_plugins()
}

fn tune_static_link() -> Result<()> {
    println!("cargo::rustc-check-cfg=cfg(prefaulting_entry)");
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is_static && env::var("TARGET")? == "x86_64-unknown-linux-gnu" {
        println!("cargo::rustc-cfg=prefaulting_entry");
        println!("cargo::rustc-link-arg-bins=-Wl,--entry=hookcell_entry");
        // lld and GNU ld, one of which is each toolchain's default, read the script. Other linkers may not.
        let has_own_linker =
            env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("fuse-ld") || env::var("RUSTC_LINKER").is_ok();
        if env::var("PROFILE")? == "release" && !has_own_linker {
            group_hot_functions()?;
        }
    }
    Ok(())
}

/// Puts the functions that a call runs side by side, so that few page faults bring them all in.
fn group_hot_functions() -> Result<()> {
    println!("cargo::rerun-if-changed=hot-functions.txt");
    let (mut code, mut tables) = (String::new(), String::new());
    for pattern in fs::read_to_string("hot-functions.txt")?.lines().filter(|line| !line.starts_with('#')) {
        if pattern.ends_with(".o") {
            writeln!(code, "*libc.a:{pattern}(.text .text.*)")?;
            writeln!(tables, "*libc.a:{pattern}(.rodata)")?;
        } else {
            writeln!(code, "*(.text.{pattern} .text.unlikely.{pattern})")?;
            writeln!(tables, "*(.rodata.{pattern})")?;
        }
    }
    let group = |name, inputs| format!("SECTIONS {{ .{name}.hot : {{\n{inputs}}} }} INSERT BEFORE .{name};\n");
    let script = PathBuf::from(env::var("OUT_DIR")?).join("hot-functions.ld");
    fs::write(&script, group("text", code) + &group("rodata", tables))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// With their digests and manifests, so that a call never has to read their bytes.
fn list_bundled_plugins() -> Result<()> {
    println!("cargo::rerun-if-changed=bundled");
    let mut paths = fs::read_dir("bundled")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut table = String::from("&[");
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "wasm")) {
        let wasm = fs::read(path)?;
        let manifest = section::manifest(&wasm)?.with_context(|| format!("{path:?} has no manifest"))?;
        let (name, path) = (path.file_stem().unwrap_or_default(), path.canonicalize()?);
        let sha256: String = Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")).collect();
        write!(
            table,
            "Bundled {{ name: {name:?}, manifest: {manifest:?}, wasm: include_bytes!({path:?}), sha256: {sha256:?} }},"
        )?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("bundled.rs"), table + "]")?)
}
