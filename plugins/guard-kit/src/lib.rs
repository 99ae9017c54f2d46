//! What the two default guards share: rules, config, places, and the way from findings to a verdict.

mod config;
mod places;
mod review;
mod rule;
#[cfg(target_family = "wasm")]
mod silence;
#[cfg(not(target_family = "wasm"))]
pub mod testing;

pub use places::{Places, Zone};
pub use review::Review;
pub use rule::{CUSTOM_COMMAND, Level, Rule, UNREADABLE};
