//! The packages that a script names in its PEP 723 block.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use super::modules;
use crate::builder::toolchain;
use crate::model::text;

/// These packages use their native modules only for speed, and do without them.
const ALSO_PURE: [&str; 6] = ["charset_normalizer", "markupsafe", "simplejson", "tomli", "wrapt", "yaml"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    dependencies: Vec<String>,
}

/// Installs a script's dependencies into `folder`, and returns their Python files.
pub fn install(script: &Path, python_version: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let Metadata { dependencies } = text::parse_toml(&metadata_block(&modules::read_source(script)?))
        .map_err(|error| anyhow!("{}, in the `/// script` block, {error}", script.display()))?;
    if dependencies.is_empty() {
        return Ok(Vec::new());
    }
    // pip would run the build script of a folder or an address, whatever it is told.
    let is_named = |it: &str| it.starts_with(char::is_alphanumeric) && !it.contains(['@', '/']);
    if let Some(other) = dependencies.iter().find(|it| !is_named(it.trim())) {
        bail!("the dependency `{other}` is not a package's name; only published wheels are bundled");
    }
    fs::create_dir_all(folder)?;
    toolchain::progress("Fetching", dependencies.join(", "));
    toolchain::run(pip_install(folder)?.args(["--python-version", python_version, "--"]).args(&dependencies))
        .context("cannot fetch the script's dependencies as wheels")?;
    let files = modules::tree(folder);
    for native in files.iter().filter(|file| modules::is_native(file)) {
        let native = native.strip_prefix(folder)?;
        let package = native.iter().next().map(Path::new).and_then(Path::file_prefix).unwrap_or_default();
        let package = package.to_string_lossy();
        if !ALSO_PURE.contains(&&*package) && !package.ends_with("__mypyc") {
            bail!(
                "the dependency `{package}` has a native module ({}), and only pure Python runs in the sandbox",
                native.display()
            );
        }
    }
    Ok(files.into_iter().filter(|file| modules::is_python(file)).collect())
}

/// `pip install` of wheels into `folder`. It runs there too, so that no module of the project can stand in for pip.
pub fn pip_install(folder: &Path) -> Result<Command> {
    let pip = || {
        let mut command = Command::new("python3");
        command.args(["-m", "pip"]).current_dir(folder).env("PIP_ROOT_USER_ACTION", "ignore");
        command
    };
    toolchain::output(pip().arg("--version")).ok().with_context(|| toolchain::missing("pip", "python3"))?;
    let mut command = pip();
    command.args(["install", "--quiet", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:"]);
    command.args(["--target", "."]);
    Ok(command)
}

/// The TOML between `# /// script` and `# ///`.
fn metadata_block(source: &str) -> String {
    let block = source.lines().map(str::trim_end).skip_while(|line| *line != "# /// script").skip(1);
    let lines = block.take_while(|line| *line != "# ///").map_while(|line| line.strip_prefix('#'));
    lines.collect::<Vec<_>>().join("\n")
}
