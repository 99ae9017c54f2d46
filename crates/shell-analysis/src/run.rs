//! One program that a command line would run.

use std::rc::Rc;

use crate::{git, path, pattern};

/// The names and values of the variables that the line itself gives to a program, oldest first.
pub type Environment = Rc<Vec<(Rc<str>, Rc<str>)>>;

/// A program and its arguments, once wrappers such as `sudo` are taken off.
#[derive(Debug)]
pub struct Run {
    /// The program's name, without its folder.
    pub program: String,
    pub args: Vec<String>,
    pub environment: Environment,
    pub cwd: Rc<str>,
    pub input: Rc<str>,
    /// Its output goes to a pipe, a file or a substitution, and not to the agent.
    pub is_captured: bool,
}

impl Run {
    /// See [`crate::Pattern`].
    pub fn matches(&self, pattern: &str) -> bool {
        pattern::strip(pattern, &self.program, &self.args).is_some()
    }

    /// The folder that it works in, which `git -C` changes.
    pub fn folder(&self) -> String {
        path::resolve(&self.cwd, &git::folder(&self.program, &self.args).unwrap_or_default())
    }

    /// git's own options, and the arguments from the subcommand on. Any other program has only the latter.
    pub fn split_at_subcommand(&self) -> (&[String], &[String]) {
        git::split(&self.program, &self.args)
    }
}
