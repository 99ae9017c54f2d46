//! Real programs that the tests need, installed at pinned versions on first use, under `target/tools/`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Reply, repository};

/// The folder that `install` has filled, in this run or an earlier one.
pub fn installed(name: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let tools = repository().join("target/tools");
    fs::create_dir_all(&tools).unwrap();
    let tools = tools.canonicalize().unwrap();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let (folder, done) = (tools.join(&name), tools.join(format!("{name}.done")));
    let lock = File::create(tools.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    // Some installers write the folder's path into it, so a moved one is made again.
    if fs::read_to_string(&done).ok().as_deref() != folder.to_str() {
        let _ = fs::remove_dir_all(&folder);
        install(&folder);
        fs::write(done, folder.to_str().unwrap()).unwrap();
    }
    folder
}

/// The `node_modules` that holds `NAME@VERSION`. Its programs are in `.bin`.
pub fn npm(package: &str) -> PathBuf {
    let install = |folder: &Path| {
        succeed(
            Command::new("npm").args(["install", "--ignore-scripts", "--no-audit", package, "--prefix"]).arg(folder),
        );
    };
    installed(package, install).join("node_modules")
}

/// The `bin` folder of conda-forge's `NAME=VERSION`.
pub fn conda(package: &str) -> PathBuf {
    let install = |folder: &Path| {
        succeed(Command::new("micromamba").args(["create", "-qy", "-c", "conda-forge", package, "-p"]).arg(folder));
    };
    installed(package, install).join("bin")
}

/// The `bin` folder of a virtual environment with `NAME==VERSION`.
pub fn pip(package: &str) -> PathBuf {
    let install = |folder: &Path| {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(folder));
        succeed(Command::new(folder.join("bin/pip")).args(["install", "--quiet", package]));
    };
    installed(package, install).join("bin")
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Reply {
    let reply = Reply::from(command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")));
    assert_eq!(reply.code, 0, "{command:?}\n{}{}", reply.stdout, reply.stderr);
    reply
}
