//! The built binary, driven as its users drive it. These need no tool but Rust's.

#[path = "../harness/mod.rs"]
mod harness;

mod bad_input;
mod cache;
mod cases;
mod config;
mod explain;
mod guards;
mod install;
mod limits;
mod managing;
mod order;
mod plain_programs;
mod reading;
mod script_rules;
mod verdicts;
mod writing;
