//! The names of an agent's tools, and which of them stand for others.
//!
//! Matchers, `if`, the SDKs and the bundled plugins all go by this table. The names are Claude Code's: the host
//! translates those of other agents before any hook sees them.

mod aliases;

pub use aliases::{BUILT_IN, Likeness, is_in_table, is_shell, names_for, rule_covers, stands_for, tools_for};

/// This crate's source, which a Rust plugin's project carries along with the SDK.
#[cfg(feature = "source")]
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
