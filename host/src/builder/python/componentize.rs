//! Gathers the files of a plugin or script, and runs componentize-py on them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::dependencies;
use super::modules::Modules;
use crate::builder::embedded::{self, WIT};
use crate::builder::toolchain::{self, CompiledScript, Toolchain};
use crate::store::files;

const COMPONENTIZE: &str = "componentize-py==0.25.1";
/// The version of the interpreter that it holds.
const PYTHON_VERSION: &str = "3.14";
/// Where the runtime looks for dependencies.
const PACKAGES: &str = "/packages";
/// Where a plugin's own files seem to lie, so that it holds no path of its author's machine.
const PLUGIN_FOLDER: &str = "/plugin";
pub const PLUGIN_FILE: &str = "plugin.py";

/// Builds a plugin that is written with the SDK.
pub fn build(folder: &Path, toolchain: &Toolchain) -> Result<Vec<u8>> {
    let main = folder.join(PLUGIN_FILE);
    let path_inside = |path: &Path| Path::new(PLUGIN_FOLDER).join(path.strip_prefix(folder).unwrap_or(path));
    let app = PythonApp {
        entry_point: "plugin_app",
        world: "hookcell:plugin/hook@1.0.0",
        main: &main,
        folder,
        path_inside: &path_inside,
    };
    app.build(&Modules::of(&main, folder)?, toolchain)
}

pub fn compile_script(path: &Path, toolchain: &Toolchain) -> Result<CompiledScript> {
    // The interpreter looks for modules beside what a link leads to.
    let target = if path.is_symlink() { files::real_path(path) } else { path.into() };
    let folder = target.parent().unwrap_or(&target);
    let modules = Modules::of(path, folder)?;
    let app =
        PythonApp { entry_point: "script_app", world: "script", main: path, folder, path_inside: &Path::to_path_buf };
    Ok(CompiledScript { wasm: app.build(&modules, toolchain)?, siblings: modules.files.into_iter().collect() })
}

struct PythonApp<'a> {
    /// The runtime's module that is started.
    entry_point: &'a str,
    world: &'a str,
    main: &'a Path,
    /// The first place where modules are looked for.
    folder: &'a Path,
    /// A file's path inside the plugin.
    path_inside: &'a dyn Fn(&Path) -> PathBuf,
}

impl PythonApp<'_> {
    fn build(&self, modules: &Modules, toolchain: &Toolchain) -> Result<Vec<u8>> {
        let scratch = toolchain::scratch_folder()?;
        let root = scratch.path();
        let app = root.join("app");
        let mut bundled: Vec<_> = modules.files.iter().map(|file| ((self.path_inside)(file), file.clone())).collect();
        let packages = root.join("packages");
        for file in dependencies::install(self.main, PYTHON_VERSION, &packages)? {
            bundled.push((Path::new(PACKAGES).join(file.strip_prefix(&packages)?), file));
        }
        for (index, (_, file)) in bundled.iter().enumerate() {
            let source = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            toolchain::write(&app.join(format!("files/{index}")), source)?;
        }
        let tool = toolchain.get_or_make(COMPONENTIZE, |folder| {
            toolchain::progress("Fetching", COMPONENTIZE);
            toolchain::run(dependencies::pip_install(folder)?.arg(COMPONENTIZE))
        })?;
        let plan = json!({
            "main": (self.path_inside)(self.main),
            "folder": (self.path_inside)(self.folder),
            "files": bundled.iter().map(|(path, _)| path).collect::<Vec<_>>(),
            "installed": modules.installed(self.folder)?,
            "native_names": modules.native_names()?,
            "platform": if env::consts::OS == "macos" { "darwin" } else { env::consts::OS },
        });
        toolchain::write(&app.join("plan.json"), plan.to_string())?;
        embedded::unpack(&hookcell_runtimes::PYTHON, &app)?;
        toolchain::write(&app.join("deps/plugin.wit"), WIT)?;
        self.componentize(&tool, root)
    }

    fn componentize(&self, tool: &Path, scratch: &Path) -> Result<Vec<u8>> {
        toolchain::progress("Compiling", format!("{} with {COMPONENTIZE}", self.main.display()));
        // Without an empty environment of its own it would take in the packages of this machine's Python.
        fs::create_dir_all(scratch.join("lib/site-packages"))?;
        let mut python = Command::new("python3");
        python.args(["-S", "-B"]).arg(tool.join("bin/componentize-py"));
        python.args([
            "-q",
            "-d",
            "app",
            "-w",
            self.world,
            "componentize",
            "-p",
            "app",
            "-o",
            "plugin.wasm",
            self.entry_point,
        ]);
        let output = python.env("PYTHONPATH", tool).env("VIRTUAL_ENV", scratch).current_dir(scratch).output();
        let output = output.with_context(|| toolchain::missing("python3", "python3"))?;
        if let Ok(cause) = fs::read_to_string(scratch.join("app/error")) {
            bail!("{}", cause.trim());
        }
        ensure!(output.status.success(), "componentize-py failed: {}", String::from_utf8_lossy(&output.stderr));
        toolchain::read_product(&scratch.join("plugin.wasm"))
    }
}
