//! Runs native programs in the kernel's sandbox, under a hook's grants.
//!
//! A [`Confinement`] says what one program and its children may reach. On Linux a supervisor in this process enforces it
//! and records each refusal. On macOS it becomes a Seatbelt profile.

mod canary;
mod checks;
mod git;
mod lack;
mod links;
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
mod record;
mod rules;
mod running;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod variables;

pub use canary::prove;
pub use kernel::REPORTS_REFUSALS;
pub use lack::Lack;
#[cfg(target_os = "linux")]
use linux as kernel;
#[cfg(target_os = "macos")]
use macos as kernel;
pub use native::{NativeHook, NativeRun};
pub use own_data::{Author, OwnData};
pub use policy::{Confinement, Site, Terms};
pub use protection::{Git, Names, Protection};
pub use record::Observed;
pub use running::{Bounds, Ending, Running, Streams};
pub use variables::is_credential_name;
