//! The projects that `hookcell new` writes. Each carries its SDK, so it needs nothing of ours from a registry.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use include_dir::{Dir, include_dir};

use super::toolchain::{self, embedded_files, unpack};

/// What the templates call the project.
const PLACEHOLDER: &str = "my-plugin";
/// Ends the name of a file that cargo or git would act on where the template lies.
const DISGUISE: &str = ".in";

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/template");
static C: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/c/template");
static GO: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/go/template");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/python/template");
static PYTHON_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/python/hookcell");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/rust-template");
static RUST_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/rust-src");
static TYPESCRIPT: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/typescript/template");
static TYPESCRIPT_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk/typescript/sdk");

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(name = "typescript", alias = "ts")]
    TypeScript,
    Go,
    C,
}

/// Writes a project into `folder`, which must be new or empty and gives the plugin its name.
pub fn write_project(folder: &Path, language: Language) -> Result<()> {
    let absolute = std::path::absolute(folder)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let suits_all = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(suits_all),
        "{name:?} cannot name a project; use up to 64 ASCII letters, digits, `-` and `_`, starting with a letter"
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "{} exists and is not empty", folder.display());

    let template = match language {
        Language::Rust => write_rust_sdk(&folder.join("hookcell-sdk")).map(|()| &RUST)?,
        Language::Python => unpack(&PYTHON_SDK, &folder.join("hookcell")).map(|()| &PYTHON)?,
        Language::TypeScript => unpack(&TYPESCRIPT_SDK, &folder.join("hookcell")).map(|()| &TYPESCRIPT)?,
        Language::Go => &GO,
        Language::C => &C,
    };
    for (path, bytes) in [&COMMON, template].into_iter().flat_map(embedded_files) {
        let path = folder.join(path.to_string_lossy().trim_end_matches(DISGUISE));
        toolchain::write(&path, str::from_utf8(bytes)?.replace(PLACEHOLDER, &name))?;
    }
    Ok(())
}

fn write_rust_sdk(folder: &Path) -> Result<()> {
    let lines = include_str!("../../sdk/rust-crate.toml").split_inclusive('\n');
    let manifest: String = lines.filter(|line| !line.starts_with("workspace =")).collect();
    toolchain::write(&folder.join("Cargo.toml"), manifest)?;
    toolchain::write(&folder.join("wit/plugin.wit"), super::WIT)?;
    unpack(&RUST_SDK, &folder.join("src"))
}
