//! Programs, by the argument templates of the `exec` grant.
//!
//! ```no_run
//! // With `exec.log = ["git", "log", "--oneline", "-n{count}"]`:
//! let commits = hookcell_sdk::exec::run("log", &[("count", "5")])?.text()?;
//!
//! // With `exec.lint = ["ruff", "check", "--", "{paths...}"]`:
//! let lint = hookcell_sdk::exec::Program::named("lint").values("paths", ["a.py", "b.py"]);
//! let problems = lint.folder("backend").variable("NO_COLOR", "1").run()?;
//! # hookcell_sdk::Result::Ok(())
//! ```

use super::call::{CapabilityError, Result, host};
use crate::bindings::hookcell::plugin::exec;

/// How a program ended. One that ran and failed is an `Output`, and no error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The exit code, or 128 plus the signal that ended it.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn is_success(&self) -> bool {
        self.status == 0
    }

    /// Its stdout, or an error with its stderr if it failed.
    pub fn text(&self) -> Result<String> {
        if self.is_success() {
            return Ok(String::from_utf8_lossy(&self.stdout).into());
        }
        let stderr = String::from_utf8_lossy(&self.stderr);
        Err(CapabilityError::Failed(format!("the program ended with status {}: {}", self.status, stderr.trim())))
    }

    fn from_host(exec::Output { status, stdout, stderr }: exec::Output) -> Self {
        Self { status, stdout, stderr }
    }
}

/// A run of a granted program, with a choice of its values, folder, variables and input.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `run` is called"]
pub struct Program {
    template: exec::FilledTemplate,
    options: exec::Options,
}

impl Program {
    /// The template with this name.
    pub fn named(name: &str) -> Self {
        let template = exec::FilledTemplate { name: name.into(), values: Vec::new() };
        Self { template, options: exec::Options { stdin: Vec::new(), folder: None, variables: Vec::new() } }
    }

    pub fn value(self, placeholder: &str, value: impl Into<String>) -> Self {
        self.values(placeholder, [value])
    }

    /// Adds to a list, which the template writes as `{placeholder...}`.
    pub fn values(mut self, placeholder: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.template.values.extend(values.into_iter().map(|value| (placeholder.into(), value.into())));
        self
    }

    /// Where it starts in place of the event's `cwd`: in the project, or in a `read` or `write` grant.
    pub fn folder(mut self, folder: impl Into<String>) -> Self {
        self.options.folder = Some(folder.into());
        self
    }

    /// Most variables must be in the `env` grant, and one that could change what the program loads is refused.
    pub fn variable(mut self, name: &str, value: impl Into<String>) -> Self {
        self.options.variables.push((name.into(), Some(value.into())));
        self
    }

    pub fn input(mut self, stdin: impl Into<Vec<u8>>) -> Self {
        self.options.stdin = stdin.into();
        self
    }

    pub fn run(self) -> Result<Output> {
        host("exec", || exec::launch(&exec::Command::Template(self.template), &self.options)).map(Output::from_host)
    }
}

/// The names of the granted templates.
pub fn granted() -> Result<Vec<String>> {
    host("exec", || Ok(exec::granted()))
}

/// Runs the template `name` in the event's `cwd`, with a value for each of its placeholders.
pub fn run(name: &str, values: &[(&str, &str)]) -> Result<Output> {
    run_with_input(name, values, b"")
}

pub fn run_with_input(name: &str, values: &[(&str, &str)], stdin: impl AsRef<[u8]>) -> Result<Output> {
    let values: Vec<_> = values.iter().map(|&(placeholder, value)| (placeholder.into(), value.into())).collect();
    host("exec", || exec::run(name, &values, stdin.as_ref())).map(Output::from_host)
}

/// Runs a program and its arguments, if some granted template gives exactly these words.
pub fn run_command(words: &[&str], stdin: impl AsRef<[u8]>) -> Result<Output> {
    let words: Vec<_> = words.iter().map(|&word| word.into()).collect();
    host("exec", || exec::run_command(&words, stdin.as_ref())).map(Output::from_host)
}
