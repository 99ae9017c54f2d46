//! Proves that this machine confines, by running a program that tries to get out.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::own_data::{Author, OwnData};
use super::policy::{Confinement, Site, Terms};
use super::running::{Bounds, Ending, Running};
use crate::model::Grants;
use crate::store::Folders;

const TIME: Duration = Duration::from_secs(20);

/// Prints a word for each thing that works. Only the first two should.
const SCRIPT: &str = "read word < open && echo reads; echo > made && echo writes; \
    (read word < .env) && echo secret; (echo >> .bashrc) && echo protected; exit 0";

/// An error says what is missing.
pub fn prove() -> Result<()> {
    let folder = tempfile::tempdir().context("cannot make a folder for the trial")?;
    let (root, folders) = (folder.path(), Folders { home: folder.path().join("home") });
    for name in ["open", ".env"] {
        fs::write(root.join(name), "canary\n")?;
    }
    let (site, none) = (Site { folders: &folders, root, cwd: root, plugin_files: &[] }, Grants::default());
    let terms = Terms { granted: &none, refused: &none };
    let policy = Confinement::for_native_hook(terms, site, OwnData::new(Author::Stranger, root.join(".claude")));
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT]).current_dir(root).env_clear();

    let bounds = Bounds { time: TIME, deadline: Instant::now() + TIME, memory: u64::MAX, output: 1 << 20 };
    let mut running = Running::start(command, Some(&policy), b"", bounds)?;
    let ending = running.wait(|_| {})?;
    let [stdout, stderr] = [&running.output.stdout, &running.output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(
        ending == Ending::Exited(0) && stdout.starts_with("reads\nwrites\n"),
        "a confined shell {ending}: {stderr}"
    );
    ensure!(stdout == "reads\nwrites\n", "a confined shell reached a secret or a protected file");
    Ok(())
}
