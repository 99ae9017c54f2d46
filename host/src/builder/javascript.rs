//! JavaScript and TypeScript, on QuickJS. The build itself is a Node program, in `runtimes/javascript/build`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use hookcell_runtimes::{JAVASCRIPT, JAVASCRIPT_BUILD, JAVASCRIPT_LOCK, JAVASCRIPT_PACKAGE};
use wasi_preview1_component_adapter_provider::WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER;
use wit_component::WitPrinter;

use super::embedded::{self, WIT};
use super::toolchain::{self, CompiledScript, Toolchain};
use crate::model::Digest;

/// Builds the plugin that the `package.json` in `folder` describes.
pub fn build(folder: &Path, toolchain: &Toolchain) -> Result<Vec<u8>> {
    Ok(componentize("plugin", folder, toolchain)?.wasm)
}

pub fn compile_script(path: &Path, toolchain: &Toolchain) -> Result<CompiledScript> {
    componentize("script", path, toolchain)
}

fn componentize(world: &str, source: &Path, toolchain: &Toolchain) -> Result<CompiledScript> {
    let tools = install(toolchain)?;
    let scratch = toolchain::scratch_folder()?;
    let product = scratch.path().join("plugin.wasm");
    toolchain::progress("Compiling", source.to_string_lossy());
    let mut node = Command::new("node");
    node.args(["build/main.js", world]).arg(source).arg(&product).current_dir(tools);
    let siblings = serde_json::from_str(&toolchain::output(&mut node)?)?;
    Ok(CompiledScript { wasm: toolchain::read_product(&product)?, siblings })
}

/// The folder with our build program, the runtime's source, and the packages of the lock file.
fn install(toolchain: &Toolchain) -> Result<PathBuf> {
    let files = [&JAVASCRIPT_BUILD, &JAVASCRIPT].into_iter().flat_map(embedded::files).map(|(_, bytes)| bytes);
    let content: Vec<_> = files.chain([JAVASCRIPT_LOCK, WIT].map(str::as_bytes)).collect();
    toolchain.get_or_make(&format!("javascript-{}", Digest::of(&content.concat())), |folder| {
        toolchain::progress("Fetching", "componentize-qjs, esbuild and the runtime's packages");
        toolchain::write(&folder.join("package.json"), JAVASCRIPT_PACKAGE)?;
        toolchain::write(&folder.join("package-lock.json"), JAVASCRIPT_LOCK)?;
        let flags = ["--omit=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
        toolchain::run(Command::new("npm").args(["ci", "--loglevel=error"]).args(flags).current_dir(folder))?;
        embedded::unpack(&JAVASCRIPT, &folder.join("runtime"))?;
        embedded::unpack(&JAVASCRIPT_BUILD, &folder.join("build"))?;
        write_wit_packages(&folder.join("build/wit/deps"))
    })
}

/// WASI's WIT is printed from the preview1 adapter, which describes the version that this host offers.
fn write_wit_packages(folder: &Path) -> Result<()> {
    let resolve = wit_component::metadata::decode(WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER)?.1.resolve;
    for (id, package) in resolve.packages.iter().filter(|(_, package)| package.name.namespace == "wasi") {
        let mut printer = WitPrinter::default();
        printer.print(&resolve, id, &[])?;
        toolchain::write(&folder.join(format!("{}.wit", package.name.name)), printer.output.to_string())?;
    }
    toolchain::write(&folder.join("plugin.wit"), WIT)
}
