//! The record of the native hooks that were adopted, so that they can be put back.

mod ledger;
mod native;

pub use ledger::{Ledger, Record, Snapshot};
pub use native::NativeHook;
