//! What the two default guards share: rules, config, places, and the way from findings to a verdict.

mod commands;
mod config;
mod hint;
mod input;
mod listed_path;
mod places;
mod review;
mod rule;
#[cfg(target_family = "wasm")]
mod silence;
#[cfg(not(target_family = "wasm"))]
pub mod testing;

pub use listed_path::ListedPath;
pub use places::{Places, Zone};
pub use review::Review;
pub use rule::{CUSTOM_COMMAND, Level, Rule, UNKNOWN_INPUT, UNREADABLE};
