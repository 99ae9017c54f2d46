//! Confines the agents' own hooks where they stand.
//!
//! Claude Code starts each shell command through the program that one setting names, which is a link to hookcell. Any
//! other entry is wrapped in `hookcell confine`. The ledger holds what it takes to undo both.

mod choice;
pub mod identity;
mod json_file;
mod ledger;
mod migration;
mod moved;
mod notice;
mod plan;
mod plugins;
pub mod prefix;
mod progress;
pub mod project_env;
mod rewriting;
mod survey;
mod undo;
mod wrapper;

pub use choice::{Choice, Selection};
pub use ledger::{Ledger, Snapshot};
pub use migration::{Migration, ReturningHook};
pub use moved::MovedHook;
pub use notice::session_notice;
pub use plan::{AdoptionPlan, Step};
pub use progress::{Effect, Progress};
pub use survey::{NativeHook, Standing, Survey};
pub use undo::undo;
