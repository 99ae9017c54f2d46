//! What the analysis is given, and what it finds.

use crate::access::FileAccess;
use crate::run::Run;

/// Where a command line starts.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub cwd: &'a str,
    pub home: &'a str,
    pub project: &'a str,
    /// More commands that run the rest of their arguments, each a [`crate::Pattern`].
    pub wrappers: &'a [String],
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub runs: Vec<Run>,
    pub accesses: Vec<FileAccess>,
    /// A shell or interpreter runs text straight from the network.
    pub runs_download: bool,
    /// A function starts copies of itself without end.
    pub forks_forever: bool,
    /// Why some of the line was not followed.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It is not valid bash.
    Syntax,
    /// It nests too deeply or expands to too much.
    Size,
}
