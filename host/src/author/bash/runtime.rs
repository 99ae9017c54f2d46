//! The sandbox's shell, which is built once from the sources that hookcell carries and an edited copy of bashkit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use regex_lite::Regex;
use serde::Deserialize;

use crate::author::{Toolchain, WIT, rust, toolchain};
use crate::hook::Digest;

const RUNTIME_FILE: &str = "bash.wasm";

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/bash/src");
/// Cargo's own files go by other names here, since `cargo package` leaves out a folder that has a `Cargo.toml`.
const PROJECT: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../../../bash/manifest.toml")),
    ("Cargo.lock", include_str!("../../../bash/manifest.lock")),
    ("build.rs", include_str!("../../../bash/build.rs")),
    ("wit/plugin.wit", WIT),
];
const EDITS: &str = include_str!("../../../bash/bashkit/edits.toml");
const ADDED_MODULE: &str = include_str!("../../../bash/bashkit/hookcell.rs");

/// By file.
#[derive(Deserialize)]
struct Edits {
    lift: IndexMap<PathBuf, Vec<String>>,
    replace: IndexMap<PathBuf, IndexMap<String, String>>,
}

pub fn wasm(toolchain: &Toolchain) -> Result<Vec<u8>> {
    let texts = PROJECT.map(|(_, text)| text).into_iter().chain([EDITS, ADDED_MODULE]).map(str::as_bytes);
    let content: Vec<_> = texts.chain(SOURCES.files().map(|file| file.contents())).collect();
    let folder = toolchain.once(&format!("bash-{}", Digest::of(&content.concat()).short()), |folder| {
        toolchain::progress("Building", "the sandbox's shell, which takes a few minutes and is done once");
        let project = folder.join("project");
        PROJECT.iter().try_for_each(|(name, text)| toolchain::write(&project.join(name), text))?;
        toolchain::unpack(&SOURCES, &project.join("src"))?;
        toolchain::run(
            Command::new("cp").arg("-R").arg(rust::source_of("bashkit", &project)?).arg(project.join("bashkit")),
        )?;
        edit(&project.join("bashkit/src"))?;
        toolchain::write(&project.join(".cargo/config.toml"), "patch.crates-io.bashkit.path = 'bashkit'")?;
        toolchain::write(&folder.join(RUNTIME_FILE), rust::build(&project, toolchain)?)?;
        Ok(fs::remove_dir_all(project)?)
    })?;
    toolchain::product(&folder.join(RUNTIME_FILE))
}

fn edit(sources: &Path) -> Result<()> {
    let Edits { lift, replace } = toml::from_str(EDITS)?;
    for (file, names) in lift {
        let mut source = fs::read_to_string(sources.join(&file))?;
        for name in names {
            let constant = Regex::new(&format!(r"(const {name}: (\w+) =)[^;]+"))?;
            ensure!(constant.is_match(&source), "bashkit's {} has no {name}", file.display());
            source = constant.replace_all(&source, "$1 $2::MAX / 4").into();
        }
        toolchain::write(&sources.join(file), source)?;
    }
    for (file, replacements) in replace {
        let mut source = fs::read_to_string(sources.join(&file))?;
        for (old, new) in replacements {
            ensure!(source.contains(&old), "bashkit's {} has no `{old}`", file.display());
            source = source.replace(&old, &new);
        }
        toolchain::write(&sources.join(file), source)?;
    }
    toolchain::write(&sources.join("interpreter/hookcell.rs"), ADDED_MODULE)
}
