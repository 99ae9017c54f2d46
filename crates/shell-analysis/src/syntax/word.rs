//! Words: quotes, variables and substitutions.

use super::cursor::{Parsed, Parser, ends_word};
use super::tree::{Part, Word};
use crate::analysis::Obstacle;

/// How far to look for the `))` that tells arithmetic from a subshell in a subshell.
const ARITHMETIC_LOOKAHEAD: usize = 512;

impl Parser<'_> {
    pub fn word(&mut self) -> Parsed<Option<Word>> {
        let mut word = Word::new();
        loop {
            self.unquoted(&mut word, ends_word)?;
            if self.at_process_substitution() {
                self.take(2);
                word.push(Part::Process(self.nested(Self::parenthesised)?));
            } else if !self.extended_glob(&mut word)? {
                return Ok((!word.is_empty()).then_some(word));
            }
        }
    }

    pub fn at_process_substitution(&self) -> bool {
        matches!(self.rest.as_bytes(), [b'<' | b'>', b'(', ..])
    }

    /// Reads the parentheses of a pattern such as `!(keep)`, and widens it to `*`.
    fn extended_glob(&mut self, word: &mut Word) -> Parsed<bool> {
        let Some(Part::Bare(text)) = word.last_mut() else { return Ok(false) };
        if !text.ends_with(['!', '@', '?', '*', '+']) || self.rest.starts_with("()") || !self.eat("(") {
            return Ok(false);
        }
        text.pop();
        text.push('*');
        self.balanced(&mut Word::new())?;
        Ok(true)
    }

    fn unquoted(&mut self, word: &mut Word, ends: impl Fn(u8) -> bool) -> Parsed<()> {
        while let Some(byte) = self.peek().filter(|&byte| !ends(byte)) {
            self.count_part()?;
            match byte {
                b'\\' if self.eat("\\\n") || self.eat("\\\r\n") => {}
                b'\\' if self.rest.len() == 1 => {
                    self.take(1);
                    word.push(Part::Approximate(String::new()));
                }
                b'\\' => {
                    self.take(1);
                    push_quoted(word, self.take_char());
                }
                b'\'' => {
                    self.take(1);
                    push_quoted(word, self.take_before(b'\''));
                    self.expect("'")?;
                }
                b'$' if self.eat("$'") => word.push(Part::Approximate(unescape(self.escaped_until(b'\'')?))),
                // Bash drops the `$` of `$"…"`, and other shells keep it.
                b'$' if self.rest.starts_with("$\"") => {
                    self.take(1);
                    word.push(Part::Approximate(String::new()));
                }
                b'"' => {
                    self.take(1);
                    push_quoted(word, "");
                    self.quoted(word, |byte| byte == b'"')?;
                    self.expect("\"")?;
                }
                b'$' | b'`' => word.push(self.expansion(false)?),
                _ => {
                    let special = |byte| ends(byte) || matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`');
                    word.push(Part::Bare(self.take_until(special).into()));
                }
            }
        }
        Ok(())
    }

    /// Text in which only expansions and a few escapes are special.
    fn quoted(&mut self, word: &mut Word, ends: impl Fn(u8) -> bool) -> Parsed<()> {
        loop {
            push_quoted(word, self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`') || ends(byte)));
            match *self.rest.as_bytes() {
                [b'\\', b'\n', ..] => _ = self.take(2),
                [b'\\', next, ..] if matches!(next, b'\\' | b'$' | b'`') || ends(next) => {
                    push_quoted(word, &self.take(2)[1..]);
                }
                [b'\\', ..] => push_quoted(word, self.take(1)),
                [b'$' | b'`', ..] => word.push(self.expansion(true)?),
                _ => return Ok(()),
            }
        }
    }

    /// The text of a here-document. Bash finds a mistake there only when it runs, and still runs what came before.
    pub fn document_text(&mut self) -> Parsed<Word> {
        let mut word = Word::new();
        match self.quoted(&mut word, |_| false) {
            Ok(()) | Err(Obstacle::Syntax) => Ok(word),
            Err(obstacle) => Err(obstacle),
        }
    }

    fn expansion(&mut self, quoted: bool) -> Parsed<Part> {
        self.nested(|parser| {
            if parser.eat("`") {
                let source = parser.escaped_until(b'`')?.replace("\\`", "`").replace("\\$", "$");
                return Ok(Part::Output { script: parser.within(&source, |inner| inner.whole_script())?, quoted });
            }
            parser.take(1);
            if let Some(expression) = parser.arithmetic()? {
                return Ok(Part::Arithmetic(expression));
            }
            if parser.eat("(") {
                // A line that ends in here does not start the documents announced outside.
                let outside = std::mem::take(&mut parser.documents);
                parser.substitutions += 1;
                let script = parser.parenthesised()?;
                parser.substitutions -= 1;
                parser.documents = outside;
                return Ok(Part::Output { script, quoted });
            }
            parser.variable(quoted)
        })
    }

    /// What follows `$`.
    fn variable(&mut self, quoted: bool) -> Parsed<Part> {
        let braced = self.eat("{");
        let name = match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => self.take(1),
            Some(b'0'..=b'9') if !braced => self.take(1),
            _ => self.take_name(),
        };
        let mut modifier = Word::new();
        if braced {
            self.unquoted(&mut modifier, |byte| byte == b'}')?;
            self.expect("}")?;
        } else if name.is_empty() && self.peek() == Some(b'[') {
            // `$[…]` is an old form of arithmetic.
            return Ok(Part::Approximate("$".into()));
        } else if name.is_empty() {
            return Ok(Part::Quoted("$".into()));
        }
        Ok(Part::Variable { name: name.into(), modifier, braced, quoted })
    }

    /// `((…))`, if that is what comes next.
    pub fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let first_close = inside.bytes().take(ARITHMETIC_LOOKAHEAD).position(|byte| {
            match byte {
                b'(' => open += 1,
                b')' => open -= 1,
                _ => {}
            }
            open == 0
        });
        if first_close.is_some_and(|index| !inside[index..].starts_with("))")) {
            return Ok(None);
        }
        self.rest = inside;
        let mut expression = Word::new();
        self.balanced(&mut expression)?;
        self.expect(")")?;
        Ok(Some(expression))
    }

    /// Text up to the parenthesis that closes an open one.
    fn balanced(&mut self, word: &mut Word) -> Parsed<()> {
        let mut open = 1;
        while open > 0 {
            self.quoted(word, |byte| matches!(byte, b'(' | b')'))?;
            if self.eat("(") {
                open += 1;
            } else {
                self.expect(")")?;
                open -= 1;
            }
        }
        Ok(())
    }

    /// The text before the next `quote` that no backslash precedes.
    fn escaped_until(&mut self, quote: u8) -> Parsed<&str> {
        let mut escaped = false;
        let length = self.rest.bytes().position(|byte| {
            let found = !escaped && byte == quote;
            escaped = !escaped && byte == b'\\';
            found
        });
        let length = length.ok_or(Obstacle::Syntax)?;
        Ok(&self.take(length + 1)[..length])
    }
}

fn push_quoted(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Quoted(last)) => last.push_str(text),
        _ => word.push(Part::Quoted(text.into())),
    }
}

/// Resolves the escapes of `$'…'` and `printf` that separate or quote words.
pub fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    let mut plain = String::with_capacity(text.len());
    while let Some(char) = chars.next() {
        plain.push(match char {
            '\\' => match chars.next() {
                Some('n' | '0') => '\n',
                Some('t' | 'r') => ' ',
                other => other.unwrap_or('\\'),
            },
            _ => char,
        });
    }
    plain
}
