//! Just enough of the scripting languages' shared syntax to tell a call from a string or a comment.

use crate::programs::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    /// What lies between quotes.
    String(&'a str),
    /// What lies between backticks, where they run a command.
    Command(&'a str),
    Mark(u8),
}

pub fn tokens(mut code: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let (token, length) = first_token(code, language)?;
        code = &code[length..];
        Some(token)
    })
    .flatten()
}

/// What `code` starts with, and its length. Blanks and comments are no token.
fn first_token(code: &str, language: Language) -> Option<(Option<Token<'_>>, usize)> {
    let comment = if language == Language::JavaScript { "//" } else { "#" };
    let first = *code.as_bytes().first()?;
    Some(match first {
        b' ' | b'\t' | b'\r' => (None, 1),
        b'#' | b'/' if code.starts_with(comment) => (None, code.find('\n').unwrap_or(code.len())),
        b'/' if code.starts_with("/*") && language == Language::JavaScript => {
            (None, code.find("*/").unwrap_or(code.len()))
        }
        b'\'' | b'"' | b'`' => {
            let (text, length) = string(code, language);
            let is_command = first == b'`' && language == Language::PerlLike;
            (Some(if is_command { Token::Command(text) } else { Token::String(text) }), length)
        }
        _ if is_name_byte(first) => {
            let length = code.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(code.len());
            (Some(Token::Name(&code[..length])), length)
        }
        _ => (Some(Token::Mark(first)), 1),
    })
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// The text of the string that `code` starts with, and its whole length.
fn string(code: &str, language: Language) -> (&str, usize) {
    let is_triple = language == Language::Python && (code.starts_with("'''") || code.starts_with("\"\"\""));
    let (quote, text) = code.split_at(if is_triple { 3 } else { 1 });
    // A quote in a regular expression opens no string. Ending at the line keeps that mistake small.
    let is_one_line = !is_triple && quote != "`";
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate() {
        if !escaped && byte == quote.as_bytes()[0] && text[index..].starts_with(quote) {
            return (&text[..index], index + 2 * quote.len());
        }
        if !escaped && byte == b'\n' && is_one_line {
            return (&text[..index], index + quote.len());
        }
        escaped = !escaped && byte == b'\\';
    }
    (text, code.len())
}
