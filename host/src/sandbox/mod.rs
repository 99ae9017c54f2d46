//! Runs one call of one plugin, within its limits.

mod call;
pub mod compile;
mod ending;
mod go_heap;
mod limiter;
mod native_code;
mod preview1;
mod run;
mod runner;
mod settings;

pub use run::{Blame, Failure, Run};
pub use runner::Sandbox;
