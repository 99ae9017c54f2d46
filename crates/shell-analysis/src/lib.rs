//! Turns a shell command line into the programs that it would run and the files that it would touch.
//!
//! Nothing is run and no disk is read. The line is parsed (`syntax`) and followed as bash would follow it (`shell`),
//! down every branch, with [`text::UNKNOWN`] for what only running could tell. Tables say what well-known programs
//! do with their arguments (`programs`), and code handed to an interpreter is searched for the same (`code`).

mod access;
mod analysis;
mod code;
mod flags;
mod git;
mod options;
pub mod path;
mod pattern;
mod programs;
mod run;
mod shell;
mod sieve;
pub mod syntax;
pub mod text;

pub use access::{Action, FileAccess};
pub use analysis::{Analysis, Obstacle, Setting};
pub use pattern::Pattern;
pub use run::{Environment, Run};
pub use shell::analyse;
pub use sieve::Sieve;
