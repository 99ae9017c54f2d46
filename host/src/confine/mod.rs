//! Runs native programs in the kernel's sandbox, under a hook's grants.
//!
//! A [`Policy`] says what one program and its children may reach. On Linux a supervisor in this process enforces it
//! and records each refusal. On macOS it becomes a Seatbelt profile.

mod canary;
mod lack;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod native;
mod own_data;
mod places;
mod policy;
#[cfg(target_os = "linux")]
mod probes;
mod protection;
mod running;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod variables;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use canary::prove;
pub use kernel::REPORTS_REFUSALS;
pub use lack::Lack;
#[cfg(target_os = "linux")]
use linux as kernel;
#[cfg(target_os = "macos")]
use macos as kernel;
pub use native::{NativeHook, NativeRun};
pub use own_data::{Author, OwnData};
pub use policy::{Policy, Site, Terms};
pub use protection::{Git, Names, Protection};
pub use running::{Bounds, Ending, Output, Running};
pub use variables::is_credential_name;

/// What the kernel showed of a program's run.
#[derive(Debug, Default)]
pub struct Record {
    pub lacks: Vec<Lack>,
    /// What it would have done, had the run been live.
    pub rehearsed: Vec<String>,
    /// The files that it opened which may be code.
    scripts: BTreeSet<PathBuf>,
    /// The `.env` files that a loader was given empty, as it would not survive an error.
    emptied: BTreeSet<PathBuf>,
}
