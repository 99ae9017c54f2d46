//! The changes that a person makes to hookcell's setup: installing it, adopting hooks, and adding, updating, trusting
//! or allowing them.
//!
//! Each is first worked out as a value, which the caller can show and ask about, and then carried out. Nothing here
//! prints or asks.

mod add;
mod adoption;
mod advice;
mod allow;
mod blank;
mod copies;
mod default_guard;
mod fetch;
mod install;
mod precompile;
mod projects;
mod remove;
mod source;
mod trial;
mod trust;
mod update;

pub use add::{Addition, FetchedPlugin, HookOptions, PluginRequest};
pub use adoption::Adoption;
pub use advice::Advice;
pub use allow::{Allowance, RefusedRun, Remedy};
pub use copies::Sweep;
pub use fetch::{managed_file, stage};
pub use install::Installer;
pub use precompile::{precompile, precompile_source};
pub use remove::{Removal, remove};
pub use source::{inspect_source, typed_source};
pub use trust::{PendingTrust, ProjectFile};
pub use update::{PendingUpdate, UpdatePlan, hooks_to_update};
