//! Finds and runs a native program for a plugin: no shell, a clean environment, and nothing left running.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::Call;
use super::bindings::hookcell::plugin::exec::Output;
use crate::hook::{Size, paths};
use crate::platform::last_resort::Group;
use crate::platform::orphans::Orphans;
use crate::store::files::real_path;

/// Where a template's program is. Only one that is written as a path may lie in the project.
pub fn find_program(program: &str, root: &Path, home: &Path) -> Option<PathBuf> {
    let runs = |path: &PathBuf| path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    if program.contains('/') {
        return Some(paths::absolute(program, root, home)).filter(runs);
    }
    let candidates = search_path(root, home).into_iter().map(|folder| folder.join(program));
    candidates.filter(runs).find(|path| !is_in_project(path, root, home))
}

/// `PATH`, which a project can set, without the project's folders.
fn search_path(root: &Path, home: &Path) -> Vec<PathBuf> {
    let is_safe = |folder: &PathBuf| folder.is_absolute() && !is_in_project(folder, root, home);
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(is_safe).collect();
    // An empty PATH stands for the working folder, which is the project.
    if folders.is_empty() { ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from).into() } else { folders }
}

/// An agent that was started in the home folder or above has no project that is not the user's own.
fn is_in_project(path: &Path, root: &Path, home: &Path) -> bool {
    !home.starts_with(root) && (path.starts_with(root) || real_path(path).starts_with(real_path(root)))
}

/// A command for `program` that starts in the project root with next to no environment.
pub fn command(call: &Call, program: &str) -> Result<Command> {
    let (root, home) = (&call.scene.root, &call.scene.folders.home);
    let found =
        find_program(program, root, home).with_context(|| format!("`{program}` is not installed, or not on PATH"))?;
    let mut command = Command::new(found);
    command.current_dir(root).env_clear().env("HOME", home).env("LANG", "C.UTF-8");
    command.env("PATH", env::join_paths(search_path(root, home))?);
    Ok(command)
}

/// Runs a command to its end, which is that of its process group too. If the hook's time ends first this future is
/// dropped, which also kills what has left the group.
pub async fn run(command: &mut Command, input: &[u8], max_output: usize) -> Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let orphans = Orphans::adopt();
    let mut child = command.spawn().context("cannot start the program")?;
    let group = Group::led_by(child.id());
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
    let feed = async move {
        // A program need not read its input.
        let _ = stdin.write_all(input).await;
        Ok(())
    };
    let wait = async move {
        let status = child.wait().await?;
        // What it forked would hold the pipes open.
        drop(group);
        anyhow::Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
    };
    let ((), status, stdout, stderr) =
        tokio::try_join!(feed, wait, read_capped(stdout, max_output), read_capped(stderr, max_output))?;
    // A daemon that has let go of the pipes, such as a linter's server, is meant to stay.
    orphans.spare();
    Ok(Output { status, stdout, stderr })
}

async fn read_capped(stream: impl AsyncRead + Unpin, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take((max_bytes as u64).saturating_add(1)).read_to_end(&mut bytes).await?;
    check_size(bytes.len(), max_bytes).map(|()| bytes)
}

pub fn check_size(bytes: usize, max_bytes: usize) -> Result<()> {
    ensure!(bytes <= max_bytes, "the reply is larger than the hook's {} (`limits.output`)", Size(max_bytes as u64));
    Ok(())
}
