//! The syntax tree.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Script = Vec<Pipeline>;

#[derive(Debug, Default)]
pub struct Pipeline {
    pub commands: Vec<Command>,
    pub in_background: bool,
    /// It follows `||`.
    pub is_fallback: bool,
}

#[derive(Debug)]
pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Form {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(Script),
    Subshell(Script),
    For {
        name: String,
        items: Vec<Word>,
        body: Script,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// Words that are expanded and not run: a test, arithmetic, or the subject and patterns of `case`.
    Expansion(Vec<Word>),
}

impl From<Form> for Pipeline {
    fn from(form: Form) -> Self {
        Self { commands: vec![Command { form, redirects: Vec::new() }], ..Self::default() }
    }
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub appends: bool,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub enum Redirect {
    Read(Word),
    Write {
        target: Word,
        appends: bool,
        stream: Stream,
    },
    /// A here-document or here-string. A document's text comes later in the source than its redirection.
    Text(Rc<OnceCell<Word>>),
    /// Between descriptors, as in `2>&1`.
    Duplicate {
        stream: Stream,
        to: Stream,
    },
}

/// The descriptor that a redirection is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// Stdout and stderr together, as in `&>`.
    Both,
    Other,
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    Bare(String),
    Quoted(String),
    /// Quoted text that is only roughly what the program gets, such as that of `$'…'`.
    Approximate(String),
    /// `$name`, or `${name…}` with its modifier, such as `:-default`.
    Variable {
        name: String,
        modifier: Word,
        braced: bool,
        quoted: bool,
    },
    Output {
        script: Script,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process(Script),
    Arithmetic(Word),
}
