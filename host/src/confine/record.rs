//! What a supervisor learns of a program.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::lack::Lack;

/// What the kernel showed of a program's run.
#[derive(Debug, Default)]
pub struct Observed {
    pub lacks: Vec<Lack>,
    /// What it would have done, had the run been live.
    pub rehearsed: Vec<String>,
    /// The files that it opened which may be code.
    pub(super) scripts: BTreeSet<PathBuf>,
    /// The `.env` files that a loader was given empty, as it would not survive an error.
    pub(super) emptied: BTreeSet<PathBuf>,
}

/// What a program and its children take up together.
#[derive(Default)]
pub(super) struct Usage {
    pub processes: usize,
    pub memory: u64,
}
