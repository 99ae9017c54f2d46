//! The decision log: one JSON line for each thing that a hook decided or was refused.

mod query;
mod reader;
mod record;
mod rotation;

pub use self::query::{Query, Tally};
pub use self::reader::{Damage, Reader};
pub use self::record::{Decision, FORMAT, Record};
pub use self::rotation::Log;
