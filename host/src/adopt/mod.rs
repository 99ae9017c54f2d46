//! Confines the agents' own hooks where they stand.
//!
//! Claude Code starts each shell command through the program that one setting names, which is a link to hookcell. Any
//! other entry is wrapped in `hookcell confine`. The ledger holds what it takes to undo both.

mod changes;
pub mod identity;
mod ledger;
mod moved;
mod notice;
mod plugins;
pub mod prefix;
pub mod project_env;
mod survey;
mod undo;
mod wrapper;

pub use changes::{Plan, Step};
pub use ledger::{Ledger, Snapshot};
pub use moved::{MovedHook, NativeEntry};
pub use notice::session_notice;
pub use survey::{Found, Standing, Survey};
pub use undo::restore;
