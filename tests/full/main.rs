//! The tests that install real clients, toolchains and servers.

#[path = "../harness/mod.rs"]
mod harness;

mod adopt;
mod bundled;
mod claude_code;
mod conformance;
mod differences;
mod distribution;
mod governance;
mod javascript;
mod linters;
mod manual;
mod notifications;
mod other_agents;
mod python;
mod sudo;
mod time_limits;
mod tls;
mod upgrading;
mod user_namespace;
