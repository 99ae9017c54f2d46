//! Walks the tokens, and turns each known call into what it does.

use super::calls::{self, Call};
use super::expression::{Assignments, WINDOW, arguments, receiver};
use super::tokens::Token::{self, Mark, Name};
use super::tokens::tokens;
use crate::access::Action;
use crate::programs::Language;
use crate::syntax::unescape;
use crate::text::{DOWNLOADED, SOME_NAME};

/// What a loop that only forks would be in a shell.
const FORK_BOMB: &str = "f() { f | f & }; f";

pub enum Effect {
    File(Action, String),
    Command(Vec<String>),
    Shell(String),
}

/// What `code` would do. The search stops once it has more than `limit` effects.
pub fn effects(code: &str, language: Language, home: &str, limit: usize) -> Vec<Effect> {
    let mut unread = tokens(code, language);
    // A stretch of the tokens, and the index in it of the next one to look at.
    let mut tokens = Vec::new();
    let mut next = 0;
    // Queries to a database that ends with the script do no harm.
    let in_memory = code.contains(":memory:");
    let mut assigned = Assignments::new(home);
    let mut effects = Vec::new();
    while effects.len() <= limit {
        if next + WINDOW > tokens.len() {
            // All the tokens of a long script would take many times its size.
            next -= tokens.drain(..next.saturating_sub(2 * WINDOW)).len();
            tokens.extend(unread.by_ref().take(32 * WINDOW));
        }
        let (before, after) = tokens.split_at(next);
        next += 1;
        let (name, rest) = match &after[..after.len().min(WINDOW)] {
            [] => break,
            [Token::Command(line), ..] => {
                effects.push(Effect::Shell((*line).into()));
                continue;
            }
            [Name("fork"), Name("while"), ..]
            | [Name("while"), _, Mark(b':'), Name("os"), Mark(b'.'), Name("fork"), ..] => {
                effects.push(Effect::Shell(FORK_BOMB.into()));
                continue;
            }
            [Name(name), Mark(b'='), value @ ..] if !matches!(value, [Mark(b'=' | b'>'), ..]) => {
                let end = value.iter().position(|token| *token == Mark(b'=')).unwrap_or(value.len());
                assigned.assign(name, arguments(&value[..end])[0]);
                continue;
            }
            [Name(name), Mark(b'('), rest @ ..] => (*name, rest),
            [Name(name), rest @ ..]
                if language == Language::PerlLike && matches!(rest, [Token::String(_) | Name(_), ..]) =>
            {
                (*name, rest)
            }
            _ => continue,
        };
        let Some(call) = calls::named(name).filter(|_| !is_namesake(name, before)) else { continue };
        if !(in_memory && matches!(call, Call::Query | Call::Means(_))) {
            let arguments = arguments(rest);
            // The methods of Python's `Path` act on what comes before the dot.
            let is_method = name.ends_with("_text") || name.ends_with("_bytes") || arguments[0].is_empty();
            let subject = assigned.text(if is_method { receiver(before) } else { arguments[0] });
            effects.extend(of_call(call, subject, &arguments, &assigned));
        }
    }
    effects
}

/// A regular expression has an `exec` too, and a list a `remove`.
fn is_namesake(name: &str, before: &[Token]) -> bool {
    match name {
        "exec" => before.ends_with(&[Mark(b'/'), Mark(b'.')]),
        "remove" => !matches!(receiver(before), [] | [Name("os" | "fs" | "Deno")]),
        _ => false,
    }
}

fn of_call(call: Call, subject: String, arguments: &[&[Token]], assigned: &Assignments) -> Vec<Effect> {
    let query = |sql| vec![Effect::Command(vec!["sql".into(), sql])];
    match call {
        Call::File(action) => vec![Effect::File(action, subject)],
        Call::Open => vec![opened(subject, arguments, assigned)],
        Call::Transfer(action) => {
            let destination = arguments.get(1).map(|to| Effect::File(Action::Overwrite, assigned.text(to)));
            [Effect::File(action, subject)].into_iter().chain(destination).collect()
        }
        Call::Run => vec![started(subject, arguments, assigned)],
        Call::Query => query(unescape(&subject)),
        Call::Means(sql) => query(sql.into()),
    }
}

/// Perl's `open` takes a handle first and its mode before the path.
fn opened(subject: String, arguments: &[&[Token]], assigned: &Assignments) -> Effect {
    let (mode, file) = match arguments {
        [_, [Token::String(mode @ ("<" | ">" | ">>"))], file, ..] => (*mode, assigned.text(file)),
        [_, [.., Token::String(mode)], ..] => (*mode, subject),
        _ => ("r", subject),
    };
    let action = match mode {
        "w" | "wb" | "w+" | ">" => Action::Overwrite,
        "a" | "ab" | "a+" | "r+" | ">>" => Action::Edit,
        _ => Action::Read,
    };
    Effect::File(action, file)
}

/// A command is given as a list of words, or as one line.
fn started(subject: String, given: &[&[Token]], assigned: &Assignments) -> Effect {
    let command = |words: &[&[Token]]| Effect::Command(words.iter().map(|word| assigned.text(word)).collect());
    match given {
        [code, ..] if code.contains(&Name("urlopen")) => Effect::Shell(DOWNLOADED.into()),
        [[Mark(b'['), list @ ..], ..] => command(&arguments(list)),
        [program, [Mark(b'['), list @ ..], ..] => command(&[vec![*program], arguments(list)].concat()),
        [[Token::String(program)], [Token::String(_)], ..] if !program.contains(' ') => command(given),
        [[Token::String(start), Mark(b'+' | b'%'), ..], ..] => Effect::Shell(unescape(start) + SOME_NAME),
        [[Token::String(line), ..] | [Name("f"), Token::String(line)], ..] => Effect::Shell(unescape(line)),
        _ => Effect::Shell(subject),
    }
}
