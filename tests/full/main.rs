//! The tests that install real clients, toolchains and servers.

#[path = "../harness/mod.rs"]
mod harness;

mod claude_code;
mod conformance;
mod distribution;
mod governance;
mod javascript;
mod other_agents;
mod python;
