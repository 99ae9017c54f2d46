//! The projects that `hookcell new` writes. Each carries its SDK, so it needs nothing of ours from a registry.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use hookcell_sdk_files as sdk;

use super::embedded::{self, WIT, unpack};
use super::toolchain;

/// What the templates call the project.
const PLACEHOLDER: &str = "my-plugin";
/// Ends the name of a file that cargo or git would act on where the template lies.
const TEMPLATE_SUFFIX: &str = ".in";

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
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_allowed),
        "{name:?} cannot name a project; use up to 64 ASCII letters, digits, `-` and `_`, starting with a letter"
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "{} exists and is not empty", folder.display());

    let template = match language {
        Language::Rust => {
            write_rust_sdk(&folder.join("hookcell-sdk"))?;
            &sdk::RUST_TEMPLATE
        }
        Language::Python => {
            unpack(&sdk::PYTHON_SDK, &folder.join("hookcell"))?;
            &sdk::PYTHON_TEMPLATE
        }
        Language::TypeScript => {
            unpack(&sdk::TYPESCRIPT_SDK, &folder.join("hookcell"))?;
            &sdk::TYPESCRIPT_TEMPLATE
        }
        Language::Go => &sdk::GO_TEMPLATE,
        Language::C => &sdk::C_TEMPLATE,
    };
    for (path, bytes) in [&sdk::COMMON_TEMPLATE, template].into_iter().flat_map(embedded::files) {
        let path = folder.join(path.to_string_lossy().trim_end_matches(TEMPLATE_SUFFIX));
        toolchain::write(&path, str::from_utf8(bytes)?.replace(PLACEHOLDER, &name))?;
    }
    Ok(())
}

/// Writes the source of the SDK and of the crates that it uses. Their manifests come with the template.
fn write_rust_sdk(folder: &Path) -> Result<()> {
    toolchain::write(&folder.join("wit/plugin.wit"), WIT)?;
    unpack(&sdk::RUST_SDK, &folder.join("src"))?;
    unpack(&hookcell_glob::SOURCE, &folder.join("glob/src"))?;
    unpack(&hookcell_sensitive::SOURCE, &folder.join("sensitive/src"))?;
    unpack(&hookcell_tools::SOURCE, &folder.join("tools/src"))
}
