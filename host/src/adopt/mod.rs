//! Confines the agents' own hooks where they stand.
//!
//! Claude Code starts each shell command through the program that one setting names, which is a link to hookcell. Any
//! other entry is wrapped in `hookcell confine`. The ledger holds what it takes to undo both.

mod changes;
pub mod identity;
mod ledger;
mod moved;
pub mod prefix;
mod survey;
mod wrapper;

pub use changes::{Plan, Step, restore};
pub use ledger::{Ledger, Snapshot};
pub use moved::{MovedHook, NativeEntry};
pub use survey::{Found, Standing, Survey};
