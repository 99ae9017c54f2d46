//! The parts of a call, and the paths that they spell.

use std::collections::VecDeque;

use super::tokens::Token::{self, Mark, Name};
use crate::path;
use crate::text::{SOME_NAME, any_matches};

/// How many tokens of a call's arguments are read.
pub const WINDOW: usize = 48;
const MAX_VARIABLES: usize = 32;

/// The variables that the code has assigned last.
pub struct Assignments<'a> {
    home: &'a str,
    variables: VecDeque<(&'a str, String)>,
}

impl<'a> Assignments<'a> {
    pub fn new(home: &'a str) -> Self {
        Self { home, variables: VecDeque::new() }
    }

    pub fn assign(&mut self, name: &'a str, value: &[Token]) {
        self.variables.push_front((name, self.text(value)));
        self.variables.truncate(MAX_VARIABLES);
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// The string or path that an expression builds, such as `os.path.join(Path.home(), "notes")`.
    pub fn text(&self, expression: &[Token]) -> String {
        let mut names: Vec<&str> = Vec::new();
        // How many names there were at the last `,`, `/` or `+`, which promises another.
        let mut joined_at = 0;
        for (index, token) in expression.iter().enumerate() {
            let next = expression.get(index + 1);
            let is_value = !matches!(next, Some(Mark(b'(' | b'.' | b'[' | b'{') | Token::String(_)));
            match *token {
                Name(name) if is_value && let Some(value) = self.variable(name) => names.push(value),
                Name("home" | "homedir" | "HOME") | Token::String("HOME") => names = vec![self.home],
                Name("getcwd" | "cwd" | "pwd" | "__dirname") => names = vec!["."],
                Name("gettempdir" | "tmpdir" | "mkdtemp" | "mkdtempSync") => names = vec!["/tmp", SOME_NAME],
                Name("parent") if names.last().is_some_and(|last| !last.contains(SOME_NAME)) => names.push(".."),
                Name(_) if is_value => names.push(SOME_NAME),
                Token::String(_) if expression[..index].ends_with(&[Name("require"), Mark(b'(')]) => {}
                Token::String(text) => names.extend(self.interpolate(text)),
                Mark(b',' | b'/' | b'+') => joined_at = names.len(),
                _ => {}
            }
        }
        if names.len() == joined_at {
            names.push(SOME_NAME);
        }
        if names.iter().map(|name| name.len()).sum::<usize>() > path::MAX_LENGTH {
            return SOME_NAME.into();
        }
        path::expand_home(&names.join("/"), self.home)
    }

    /// Splits off a value that a string starts with, as in `${home}/notes`, `#{Dir.home}/notes` or `$ENV{HOME}/notes`.
    fn interpolate<'t>(&'t self, text: &'t str) -> Vec<&'t str> {
        let is_interpolated = text.starts_with(['$', '{']) || text.starts_with("#{");
        let Some((start, rest)) = text.split_once('}').filter(|_| is_interpolated) else { return vec![text] };
        let name = start.trim_start_matches(['$', '#', '{']);
        let unassigned = if any_matches("*HOME*|*home|*home()|*homedir()", name) { self.home } else { SOME_NAME };
        vec![self.variable(name).unwrap_or(unassigned), rest]
    }
}

/// Splits at the commas, up to the end of the call or statement. There is always a first argument, if an empty one.
pub fn arguments<'a>(tokens: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match (token, depth) {
            (Mark(b'\n'), 0) if index == start => start += 1,
            // A long string goes on in the next line.
            (Mark(b'\n'), 0)
                if matches!(
                    tokens[index - 1..],
                    [Token::String(_) | Mark(b'+'), _, Token::String(_) | Name("f"), ..]
                ) => {}
            (Mark(b'(' | b'[' | b'{'), _) => depth += 1,
            (Mark(b')' | b']' | b'}'), 1..) => depth -= 1,
            (Mark(mark @ (b',' | b')' | b']' | b'}' | b';' | b'\n')), 0) => {
                arguments.push(&tokens[start..index]);
                if *mark != b',' {
                    return arguments;
                }
                start = index + 1;
            }
            _ => {}
        }
    }
    arguments.push(&tokens[start..]);
    arguments
}

/// The name or parenthesised expression before a method's dot.
pub fn receiver<'a>(before: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let [before @ .., Mark(b'.')] = before else { return &[] };
    let mut depth = 0;
    let length = before.iter().rev().take(WINDOW).position(|token| {
        match token {
            Mark(b')') => depth += 1,
            Mark(b'(') => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    length.map_or(&[], |length| &before[before.len() - length - 1..])
}
