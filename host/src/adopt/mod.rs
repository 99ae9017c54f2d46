//! Works out how a native hook would run in the sandbox, by reading it. Nothing here runs a script.
//!
//! An error from this module is the reason why a hook stays where it is.

mod grants;
mod launch;
mod ledger;
mod native;
mod words;

use std::path::Path;

pub use grants::propose_grants;
pub use launch::{Code, Launch};
pub use ledger::{Ledger, Record, Snapshot};
pub use native::NativeHook;

/// What is known of where a hook runs.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub home: &'a Path,
    /// `None` for one of the user's own hooks, which runs in every project.
    pub project: Option<&'a Path>,
}
