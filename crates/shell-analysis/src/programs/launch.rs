//! What a program hands on for another to run.

/// A command or code that a program hands on.
#[derive(Debug)]
pub struct Launch {
    pub inner: Inner,
    pub place: Place,
    /// Where it starts, if not where the program did.
    pub folder: Option<String>,
    /// `NAME=value` words, or a bare `NAME` that keeps its value.
    pub environment: Vec<String>,
    /// It does not inherit the program's environment.
    pub starts_afresh: bool,
}

#[derive(Debug)]
pub enum Inner {
    Command(Vec<String>),
    Code { language: Language, code: Code, args: Vec<String> },
}

#[derive(Debug)]
pub enum Code {
    Given(String),
    File(String),
    Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Shell,
    Python,
    JavaScript,
    /// Perl, Ruby and PHP, in which backticks run a command and a call may need no parentheses.
    PerlLike,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// This machine, or a server or running container, whose files matter as much.
    #[default]
    Here,
    /// A container made for this command, whose own files matter to no one.
    NewContainer,
    /// A file transfer session. Its commands only resemble a shell's, and their paths are mostly the server's.
    Transfer,
}

impl From<Inner> for Launch {
    fn from(inner: Inner) -> Self {
        Self { inner, place: Place::Here, folder: None, environment: Vec::new(), starts_afresh: false }
    }
}

impl Inner {
    pub fn shell(code: Code) -> Self {
        Self::Code { language: Language::Shell, code, args: Vec::new() }
    }
}
