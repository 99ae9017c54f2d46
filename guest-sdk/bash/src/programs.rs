//! Outside programs, which run through the hook's `exec` grant.
//!
//! The shell looks for a program along `PATH`. In a folder of programs it finds a stand-in for each that may be run.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bashkit::{BashBuilder, Builtin, BuiltinContext, CommandResolver, ExecResult, async_trait};

use crate::commands::{COMMANDS, Kind};
use crate::hookcell::plugin::types::Error;
use crate::hookcell::plugin::{context, exec, program};

/// The script's `PATH`.
pub const FOLDER: &str = "/usr/bin";
/// The interpreter that a stand-in names.
const LAUNCHER: &str = "hookcell-launch";
/// bashkit takes a file for a shell script unless it knows the interpreter that the file names.
const INTERPRETERS: [&str; 10] = ["bun", "deno", "node", "npx", "perl", "python", "python3", "ruby", "uv", "zsh"];
const PROJECT_FOLDERS: [&str; 4] = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
const NOT_RUN: i32 = 127;

/// The program of this name, or with none the program whose stand-in is the first argument.
#[derive(Default)]
pub struct Outside(Option<String>);

pub fn register(builder: BashBuilder) -> BashBuilder {
    let builder = builder.builtin(LAUNCHER, Box::new(Outside(None)));
    INTERPRETERS.into_iter().fold(builder, |builder, name| builder.builtin(name, Box::new(Outside(Some(name.into())))))
}

pub fn start_folder() -> PathBuf {
    env::var_os("PWD").unwrap_or_default().into()
}

/// Whether `path` is taken for a program, and not for a file under the hook's grants.
pub fn is_program(path: &Path) -> bool {
    let lies_in = |folders: &[&str]| folders.iter().any(|name| path.parent().is_some_and(|it| it.ends_with(name)));
    lies_in(&["bin", ".bin", "sbin", "shims"])
        && (path.extension().is_none() || lies_in(&[FOLDER]))
        && (lies_in(&PROJECT_FOLDERS) || !path.starts_with(context::project_root()))
}

/// The text of the file that the shell runs for a program, if there is such a program.
pub fn stand_in(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    match COMMANDS.get(name) {
        Some(Kind::Shell) if !["[", "echo", "false", "printf", "pwd", "test", "true"].contains(&name) => None,
        // bashkit knows this form, and runs its own command.
        Some(_) => Some(format!("#!/bin/sh\n# bashkit builtin: {name}\n")),
        None => granted_name(path).map(|_| format!("#!/{LAUNCHER}\n")),
    }
}

/// How an `exec` grant names the program at `path`, if one does and it is installed.
fn granted_name(path: &Path) -> Option<String> {
    let names = match path.strip_prefix(context::project_root()) {
        Ok(inside) => vec![Path::new(".").join(inside)],
        Err(_) => vec![path.file_name()?.into(), path.into()],
    };
    names.into_iter().map(|name| name.to_string_lossy().into_owned()).find(|name| exec::installed(name))
}

/// Asking for a program that was not found makes the host name the very grant that it lacks.
impl CommandResolver for Outside {
    fn resolve(&self, name: &str) -> Option<Arc<dyn Builtin>> {
        Some(Arc::new(Self(Some(name.into()))))
    }
}

#[async_trait]
impl Builtin for Outside {
    async fn execute(&self, call: BuiltinContext<'_>) -> bashkit::Result<ExecResult> {
        let mut words: Vec<_> = self.0.iter().chain(call.args).cloned().collect();
        let Some(name) = words.first_mut() else { return Ok(ExecResult::err("", NOT_RUN)) };
        if self.0.is_none() {
            *name = granted_name(&bashkit::normalize_path(&call.cwd.join(&name))).unwrap_or_default();
        }
        let name = name.clone();
        if *call.cwd != start_folder() && *call.cwd != context::project_root() {
            program::unsupported(&format!(
                "`{name}` after `cd {}`, as programs start in the project's root",
                call.cwd.display()
            ));
            return Ok(ExecResult::err(format!("{name}: not run\n"), NOT_RUN));
        }
        Ok(match exec::run_command(&words, call.stdin.map_or(&[], |input| input.as_bytes())) {
            Ok(exec::Output { status, stdout, stderr }) => {
                ExecResult { stdout: stdout.into(), stderr: stderr.into(), exit_code: status, ..Default::default() }
            }
            Err(Error::Refused(_)) => ExecResult::err(format!("{name}: not granted\n"), NOT_RUN),
            Err(Error::Failed(cause)) => ExecResult::err(format!("{name}: {cause}\n"), NOT_RUN),
        })
    }
}
