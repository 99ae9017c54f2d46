//! Turns a shell command line into the programs that it would run and the files that it would touch.
//!
//! Nothing is run and no disk is read. The line is parsed (`syntax`) and followed as bash would follow it (`shell`),
//! down every branch, with [`text::UNKNOWN`] for what only running could tell. Tables say what well-known programs
//! do with their arguments (`programs`), and code handed to an interpreter is searched for the same (`code`).

mod code;
mod git;
mod options;
pub mod path;
mod pattern;
mod programs;
mod shell;
mod sieve;
pub mod syntax;
pub mod text;

use std::rc::Rc;

pub use pattern::Pattern;
pub use sieve::Sieve;

/// Where a command line starts.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub cwd: &'a str,
    pub home: &'a str,
    pub project: &'a str,
    /// More commands that run the rest of their arguments, each a [`Pattern`].
    pub wrappers: &'a [String],
}

pub fn analyse(command: &str, setting: Setting) -> Analysis {
    shell::follow(command, setting)
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub runs: Vec<Run>,
    pub accesses: Vec<Access>,
    /// A shell or interpreter runs text straight from the network.
    pub runs_download: bool,
    /// A function starts copies of itself without end.
    pub forks_forever: bool,
    /// Why some of the line was not followed.
    pub obstacle: Option<Obstacle>,
}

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
    /// See [`Pattern`].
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

#[derive(Debug)]
pub struct Access {
    pub action: Action,
    /// See [`path::resolve`].
    pub path: String,
    /// The word that named it.
    pub word: String,
    /// Where a move takes it.
    pub destination: Option<String>,
}

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is an argument of a program that the tables do not know, and may not be a file at all.
    Pass,
    Read,
    /// It is copied, archived or sent, with all that it holds.
    Copy,
    /// It is added to or changed in place.
    Edit,
    Overwrite,
    Move,
    Delete,
    DeleteTree,
    SetPermissions,
    SetTreePermissions,
}

impl Action {
    /// Whether the content at that path is different afterwards.
    pub fn changes(self) -> bool {
        matches!(self, Self::Edit | Self::Overwrite) || self.removes()
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Move | Self::Delete | Self::DeleteTree)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It is not valid bash.
    Syntax,
    /// It nests too deeply or expands to too much.
    Size,
}
