//! The one glob syntax of hookcell's config, path lists and guards. It is the shell's.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `*` | any characters, or none |
//! | `?` | one character |
//! | `[abc]`, `[a-z]`, `[[:digit:]]` | one character of the set |
//! | `[!abc]`, `[^abc]` | one character outside the set |
//!
//! Everything else is literal, also a `[` that nothing closes. `[*]` is a literal star. `/` is not special here, so
//! callers match a path name by name. Nothing is compiled, since each process uses a pattern about once.

mod matcher;
mod set;

pub use matcher::{is_wildcard, matches, matches_ignoring_case, matches_name, widen, without_sets};

/// This crate's source, which a Rust plugin's project carries along with the SDK.
#[cfg(feature = "source")]
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
