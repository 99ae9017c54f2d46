//! Finds and runs a native program for a plugin: no shell, a clean environment, confined, and nothing left running.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::bindings::hookcell::plugin::exec::Output;
use super::{Call, HostState};
use crate::confine::{Bounds, Confinement, Ending, Running, Terms};
use crate::model::{Size, paths};
use crate::store::files::{is_program, real_path};

/// What a program may reach beyond its hook's grants.
pub enum Reach {
    Grants,
    /// These Unix sockets too.
    Sockets(Vec<PathBuf>),
    Everything,
}

/// Where a template's program is. Only one that is written as a path may lie in the project.
pub fn find_program(program: &str, root: &Path, home: &Path) -> Option<PathBuf> {
    let runs = |path: &PathBuf| is_program(path);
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
    let (root, home) = (&call.environment.root, &call.environment.folders.home);
    let found =
        find_program(program, root, home).with_context(|| format!("`{program}` is not installed, or not on PATH"))?;
    let mut command = Command::new(found);
    command.current_dir(root).env_clear().env("HOME", home).env("LANG", "C.UTF-8");
    command.env("PATH", env::join_paths(search_path(root, home))?);
    Ok(command)
}

impl HostState {
    /// Runs a command to its end, which is that of all that it has started.
    pub(super) fn run_program(&mut self, mut command: Command, input: &[u8], reach: Reach) -> Result<Output> {
        let call = self.call.clone();
        let hook = &call.hook;
        let temporary = tempfile::tempdir().context("cannot make a temporary folder for the program")?;
        let policy = match reach {
            _ if hook.grants.unconfined => None,
            Reach::Everything => None,
            Reach::Grants => Some(self.confine(&mut command, temporary.path(), &[])),
            Reach::Sockets(sockets) => Some(self.confine(&mut command, temporary.path(), &sockets)),
        };
        call.on_wait.tell();
        let bounds = Bounds::of(hook, call.event.json().len(), call.budget.time, call.deadline);
        let mut running = Running::start(command, policy.as_ref(), input, bounds)?;
        let ending = running.wait(|_| {})?;
        if let Some(policy) = &policy {
            for lack in running.take_record().lacks {
                self.trace.refuse_program(lack.refusal(hook, policy));
            }
        }
        let Ending::Exited(status) = ending else { bail!("the program {ending}") };
        // An unconfined program's daemon, such as a linter's server, is meant to stay.
        running.spare_daemons();
        let output = running.take_output();
        Ok(Output { status, stdout: output.stdout, stderr: output.stderr })
    }

    /// What `command` may reach, with `temporary` as its only temporary folder.
    fn confine(&mut self, command: &mut Command, temporary: &Path, sockets: &[PathBuf]) -> Confinement {
        self.make_write_folders();
        command.env("TMPDIR", temporary);
        let (terms, site) = (Terms::of(&self.call.hook), self.call.environment.site());
        let search_path = search_path(site.root, &site.folders.home);
        let mut policy = Confinement::for_exec(terms, site, command.get_program().as_ref(), &search_path, temporary);
        sockets.iter().for_each(|socket| policy.open_socket(socket));
        policy
    }
}

pub fn check_size(bytes: usize, max_bytes: usize) -> Result<()> {
    ensure!(bytes <= max_bytes, "the reply is larger than the hook's {} (`limits.output`)", Size(max_bytes as u64));
    Ok(())
}
