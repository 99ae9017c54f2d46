//! Follows a script as bash would, down every branch, and notes what it would do.
//!
//! Commands hold words and words hold commands, so most of these files add methods to the one `state::Shell`.

mod builtins;
mod expand;
mod files;
mod invoke;
mod scratch;
mod script;
mod state;
mod variables;

pub use script::analyse;
