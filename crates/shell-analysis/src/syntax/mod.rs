//! A parser for bash's grammar.
//!
//! It exists because a guard needs three things that the parsers on offer lack: every substitution in the tree,
//! also within here-documents and `${…}`; a bound on recursion; and little code, since the sandbox compiles it.
//! The tree keeps what decides which commands may run with which words. Conditions and branches become groups.
//!
//! The grammar is recursive, so `command`, `compound`, `redirect` and `word` each add methods to one `Parser`.

mod command;
mod compound;
mod cursor;
mod plain;
mod redirect;
mod tree;
mod word;

pub use command::{exported, parse};
pub use cursor::is_name;
pub use plain::{SimpleCommand, leading_command, literal, words_of_one_command};
pub use tree::{Assignment, Command, Form, Part, Pipeline, Redirect, Script, Stream, Value, Word};
pub use word::unescape;
