//! The form of a row in the table of programs and their files.

use crate::access::Action;
use crate::pattern::Pattern;

/// How one kind of command treats its arguments.
pub struct Usage {
    pub command: Pattern<'static>,
    pub operands: Operands,
    /// The options whose value is a file.
    pub files: &'static [(&'static str, Action)],
    /// Other options that take a value.
    pub valued: &'static str,
    /// The options whose value is the folder that operands start from.
    pub folder: &'static str,
}

#[derive(Clone, Copy)]
pub enum Operands {
    /// None is opened: they are text, or only their names matter.
    Names,
    Each(Action),
    /// The first is a pattern or a script, unless one of these options gave that.
    AfterScript(Action, &'static str),
    /// The same, for a search, which may take the working folder if it is given no file.
    Search(&'static str),
    /// The first is an expression, unless it is named like a YAML file.
    AfterExpression,
    /// Those after this option are patterns to leave out.
    Before(Action, &'static str),
    /// The last is where the others go.
    Transfer(Action),
    /// A copy that replaces nothing.
    Addition,
    /// A copy that removes whatever else the destination holds.
    Mirror,
    /// `if=FILE` and `of=FILE`.
    Keyed,
}

pub const fn uses(command: &'static str, operands: Operands) -> Usage {
    Usage { command: Pattern::new(command), operands, files: &[], valued: "", folder: "" }
}

impl Usage {
    pub const fn files(self, files: &'static [(&'static str, Action)]) -> Self {
        Self { files, ..self }
    }

    pub const fn folder(self, folder: &'static str) -> Self {
        Self { folder, ..self }
    }

    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }
}
