//! The `apply_patch` format of Codex and Copilot, as the calls that Claude Code would make for each file.

mod calls;
mod format;
mod shell;

pub use calls::{add, add_removal};
pub use format::END;
pub use shell::add_from_command;
