//! Each client's payloads, replies and settings files.

pub mod claude;
pub mod settings;

pub use crate::platform::last_resort::Reply;

/// The timeout that `install` registers: the most that Claude Code allows on every event.
pub const TIMEOUT_SECONDS: u64 = 60;
