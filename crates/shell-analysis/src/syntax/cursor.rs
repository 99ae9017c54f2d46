//! The parser's position in the source, and its limits.

use super::tree::Word;
use crate::analysis::Obstacle;
use std::cell::OnceCell;
use std::rc::Rc;

/// Far above what people write, and far below what the sandbox's stack holds.
const MAX_DEPTH: usize = 40;
/// Keeps the tree within a few tens of megabytes.
const MAX_PARTS: usize = 200_000;
/// Names are copied and compared each time that they are used.
pub const MAX_NAME_LENGTH: usize = 256;
const TOO_LONG_FOR_KEYWORD: usize = 10;

pub type Parsed<T> = Result<T, Obstacle>;

/// A here-document whose text starts on the next line.
pub struct PendingDocument {
    pub delimiter: String,
    pub strips_tabs: bool,
    pub expands: bool,
    pub text: Rc<OnceCell<Word>>,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    pub documents: Vec<PendingDocument>,
    /// How many `$(` are open.
    pub substitutions: usize,
    depth: usize,
    parts: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { rest: source, documents: Vec::new(), substitutions: 0, depth: 0, parts: 0 }
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    /// `stops` must treat all bytes beyond ASCII alike.
    pub fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stops).unwrap_or(self.rest.len()))
    }

    /// Like [`Self::take_until`] for one byte, and much faster on long text.
    pub fn take_before(&mut self, stop: u8) -> &'a str {
        self.take(memchr::memchr(stop, self.rest.as_bytes()).unwrap_or(self.rest.len()))
    }

    pub fn take_name(&mut self) -> &'a str {
        self.take(self.rest.bytes().take(MAX_NAME_LENGTH).take_while(|&byte| is_name_byte(byte)).count())
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(Obstacle::Syntax) }
    }

    /// The next word, if it is short enough to be a keyword.
    pub fn keyword(&self) -> &'a str {
        let length = self.rest.bytes().take(TOO_LONG_FOR_KEYWORD).position(ends_word).unwrap_or(self.rest.len());
        if length < TOO_LONG_FOR_KEYWORD { &self.rest[..length] } else { "" }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.peek() == keyword.bytes().next() && self.keyword() == keyword && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(Obstacle::Syntax) }
    }

    /// Skips blanks and a comment, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => self.take(1),
                [b'\\', b'\n', ..] => self.take(2),
                [b'\\', b'\r', b'\n', ..] => self.take(3),
                [b'#', ..] => self.take_before(b'\n'),
                _ => return,
            };
        }
    }

    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub fn count_part(&mut self) -> Parsed<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS { Err(Obstacle::Size) } else { Ok(()) }
    }

    /// Every cycle in the grammar passes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Obstacle::Size);
        }
        self.count_part()?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses other text under the same limits.
    pub fn within<T>(&mut self, source: &str, parse: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
        let mut inner = Parser { depth: self.depth, parts: self.parts, ..Parser::new(source) };
        let parsed = inner.nested(parse);
        self.parts = inner.parts;
        parsed
    }
}

#[inline(always)]
pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a variable could have this name.
pub fn is_name(text: &str) -> bool {
    text.bytes().all(is_name_byte) && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}
