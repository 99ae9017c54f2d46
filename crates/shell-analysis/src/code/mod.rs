//! Finds the calls that touch files or run commands in Python, JavaScript, Perl, Ruby or PHP.
//!
//! It reads literal arguments, and variables that were given one. A path that is computed counts as some name in
//! the working folder: asking about every such script would stop most of them.

mod calls;
mod effects;
mod expression;
mod tokens;

pub use effects::{Effect, effects};
