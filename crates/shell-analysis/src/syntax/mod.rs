//! A parser for bash's grammar.
//!
//! It exists because a guard needs three things that the parsers on offer lack: every substitution in the tree,
//! also within here-documents and `${…}`; a bound on recursion; and little code, since the sandbox compiles it.
//! The tree keeps what decides which commands may run with which words. Conditions and branches become groups.

mod command;
mod compound;
mod cursor;
mod redirect;
mod word;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::Obstacle;
pub use command::exported;
use cursor::Parser;
pub use cursor::is_name;
pub use word::unescape;

type Parsed<T> = Result<T, Obstacle>;

pub fn parse(source: &str) -> Parsed<Script> {
    Parser::new(source).whole_script()
}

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
        is_stdout: bool,
    },
    /// A here-document or here-string. A document's text comes later in the source than its redirection.
    Text(Rc<OnceCell<Word>>),
    /// Between descriptors, as in `2>&1`.
    Duplicate,
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name…}` with its modifier, such as `:-default`.
    Variable {
        name: String,
        modifier: Word,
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
