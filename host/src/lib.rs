//! Runs a coding agent's hooks as sandboxed WebAssembly plugins. `docs/architecture.md` has the picture.
//!
//! This library serves the `hookcell` binary and its tests. It is not a stable interface.

pub mod adopt;
pub mod agent;
pub mod builder;
pub mod capability;
pub mod cases;
pub mod cli;
pub mod config;
pub mod confine;
pub mod doctor;
pub mod engine;
pub mod model;
pub mod platform;
pub mod plugin;
pub mod sandbox;
pub mod serve;
pub mod setup;
pub mod store;
