//! Checks that each guard's native tests run.

mod corpus;
mod docs;
mod properties;

pub use corpus::{Case, Guard, check_corpus, corpus};
pub use docs::check_docs;
pub use properties::{check_damaged_commands, check_quoting_and_wrapping};
