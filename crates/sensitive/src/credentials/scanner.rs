//! Goes through a text word by word, and yields each credential.

use std::ops::Range;

use super::bytes::{IN_WORD, run_end};
use super::credential::Credential;
use super::{formats, named};

const PEM_START: &[u8] = b"-----BEGIN";

pub struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    /// The end of the last value that was judged by its name. Names within it are not tried, which keeps us linear.
    judged: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: 0, judged: 0 }
    }

    #[inline(always)]
    fn next_word(&mut self) -> Option<Range<usize>> {
        let mut start = run_end(self.text, self.at, |byte| !IN_WORD[usize::from(byte)]);
        self.at = run_end(self.text, start, |byte| IN_WORD[usize::from(byte)]);
        // The end of an escape, as in `\n` or a terminal's colour, is not the start of a word.
        match *self.text.get(..start + 1)? {
            [.., b'\\', b'n' | b'r' | b't'] => start += 1,
            [.., b'[' | b';', b'0'..=b'9' | b'm' | b'K'] => {
                let letter = run_end(self.text, start, |byte| byte.is_ascii_digit());
                if matches!(self.text.get(letter), Some(b'm' | b'K')) {
                    start = letter + 1;
                }
            }
            _ => {}
        }
        Some(start..self.at)
    }

    fn by_name(&mut self, name: Range<usize>) -> Option<Credential> {
        if name.start < self.judged {
            return None;
        }
        let value = named::value_after(self.text, name)?;
        self.judged = value.range.end;
        Some(Credential { kind: value.kind(self.text)?, range: value.range })
    }
}

impl Iterator for Scanner<'_> {
    type Item = Credential;

    fn next(&mut self) -> Option<Credential> {
        loop {
            let word = self.next_word()?;
            let (up_to_end, after) = self.text.split_at(word.end);
            let found = if matches!(after, [b':', b'/', b'/', ..]) {
                formats::in_url(self.text, word.end + "://".len())
            } else if word.len() >= formats::MIN_TOKEN_BYTES {
                formats::token(self.text, word.clone()).or_else(|| self.by_name(word))
            } else if named::may_be_name(up_to_end) || named::ends_in_keyword(up_to_end) {
                self.by_name(word)
            } else if self.text[word.clone()] == *PEM_START {
                formats::private_key(self.text, word.end)
            } else {
                None
            };
            if let Some(credential) = found {
                self.at = self.at.max(credential.range.end);
                return Some(credential);
            }
        }
    }
}
