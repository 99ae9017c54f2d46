//! Finds credentials in text, in one pass: by their own format, or by the name that they are given.

mod formats;
mod named;
mod skim;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use named::is_credential;

/// What [`mask`] puts in a credential's place.
pub const MASK: &str = "[redacted]";
/// How far [`mask_start`] reads past its cut. Half a credential might not be recognised.
pub const MARGIN_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    /// What it is, to fit in a sentence: `a GitHub token`.
    pub kind: &'static str,
    /// The bytes that are secret, without the name or URL around them.
    pub range: Range<usize>,
}

/// The first credential in `text`. Code, hashes, UUIDs and placeholders do not count.
pub fn find_credential(text: &str) -> Option<Credential> {
    Scanner::new(text).next()
}

/// `text` with [`MASK`] for each credential. It is borrowed if there is none.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_start(text, text.len()).0
}

/// About the first `max_bytes` of `text`, masked, and how many bytes that leaves out. A credential that lies across
/// the cut is taken whole, if it ends within [`MARGIN_BYTES`] of it. The rest is not read.
pub fn mask_start(text: &str, max_bytes: usize) -> (Cow<'_, str>, usize) {
    let cut = text.floor_char_boundary(max_bytes);
    let scanner = Scanner::new(&text[..text.floor_char_boundary(cut + MARGIN_BYTES)]);
    let (mut masked, mut copied) = (String::new(), 0);
    for Credential { range, .. } in scanner.take_while(|credential| credential.range.start < cut) {
        masked.reserve(cut - copied);
        masked.extend([&text[copied..range.start], MASK]);
        copied = range.end;
    }
    let end = cut.max(copied);
    (if copied == 0 { text[..end].into() } else { (masked + &text[copied..end]).into() }, text.len() - end)
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    /// The end of the last value that was judged by its name. Names within it are not tried, which keeps us linear.
    judged: usize,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: 0, judged: 0 }
    }

    #[inline(always)]
    fn next_word(&mut self) -> Option<Range<usize>> {
        let mut start =
            run_end(self.text, skim::pass_plain_words(self.text, self.at), |byte| !IN_WORD[usize::from(byte)]);
        self.at = run_end(self.text, start, |byte| IN_WORD[usize::from(byte)]);
        // The end of an escape, as in `\n` or a terminal's colour, is not the start of a word.
        match *self.text.get(..start + 1)? {
            [.., b'\\', b'n' | b'r' | b't'] => start += 1,
            [.., b'[' | b';', b'0'..=b'9' | b'm' | b'K'] => {
                let letter = run_end(self.text, start, |byte| byte.is_ascii_digit());
                start = if matches!(self.text.get(letter), Some(b'm' | b'K')) { letter + 1 } else { start };
            }
            _ => {}
        }
        Some(start..self.at)
    }

    fn by_name(&mut self, name: Range<usize>) -> Option<Credential> {
        let value = (name.start >= self.judged).then(|| named::value_after(self.text, name))??;
        self.judged = value.range.end;
        Some(Credential { kind: value.kind(self.text)?, range: value.range })
    }
}

impl Iterator for Scanner<'_> {
    type Item = Credential;

    fn next(&mut self) -> Option<Credential> {
        loop {
            let word = self.next_word()?;
            // `skim` must stop at each word that an arm takes.
            let found = match (&self.text[word.clone()], &self.text[word.end..]) {
                (_, [b':', b'/', b'/', ..]) => formats::in_url(self.text, word.end + "://".len()),
                (b"-----BEGIN", _) => formats::private_key(self.text, word.end),
                _ if word.len() >= formats::MIN_TOKEN_BYTES => {
                    formats::token(self.text, word.clone()).or_else(|| self.by_name(word))
                }
                (b"Bearer" | b"-u" | b"--user", _) => self.by_name(word),
                (name, _) if named::may_be_name(name) => self.by_name(word),
                _ => None,
            };
            if let Some(credential) = found {
                self.at = self.at.max(credential.range.end);
                return Some(credential);
            }
        }
    }
}

static IN_WORD: [bool; 256] = alphanumerics_and(b"_-.");
#[doc(hidden)]
pub static IN_BASE64: [bool; 256] = alphanumerics_and(b"+/=");

/// A look in a table takes no branch, which random text would mispredict.
const fn alphanumerics_and(mut others: &[u8]) -> [bool; 256] {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let [other, rest @ ..] = others {
        table[*other as usize] = true;
        others = rest;
    }
    table
}

/// Where the bytes from `start` stop belonging.
#[inline(always)]
fn run_end(text: &[u8], mut start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    // Built for size, an iterator's search costs a call for each word.
    while start < text.len() && belongs(text[start]) {
        start += 1;
    }
    start
}

/// Whether `text` has any of `words`, which are in lower case.
fn mentions(text: &[u8], words: &[&str]) -> bool {
    // What gives a stand-in away comes early, and a long value should cost no more than a short one.
    let start = &text[..text.len().min(48)];
    let present = start.iter().fold(0_u64, |present, byte| present | 1 << (byte.to_ascii_lowercase() % 64));
    let mut likely = words.iter().filter(|word| word.bytes().all(|byte| present >> (byte % 64) & 1 == 1));
    likely.any(|word| {
        let mut places = start.windows(word.len()).filter(|place| place[0].to_ascii_lowercase() == word.as_bytes()[0]);
        places.any(|place| place.eq_ignore_ascii_case(word.as_bytes()))
    })
}

/// Whether `value` only stands for a credential: a variable, a blank to fill in, or an example.
fn is_placeholder(value: &[u8]) -> bool {
    let is_words = !value.iter().any(u8::is_ascii_digit);
    matches!(value, [] | [b'$' | b'%' | b'#', b'{' | b'(', ..] | [b'<' | b'{' | b'[', ..] | [b'%', .., b'%' | b's'])
        || value[0] == b'$' && value[1..].iter().all(|&byte| IN_WORD[usize::from(byte)])
        || value.iter().all(|&byte| byte == value[0])
        || mentions(value, &["example", "xxxx", "***", "...", "…", "${", "{{", "your_", "your-", "redacted", "dummy"])
        || is_words && mentions(value, &["pass", "secret", "token", "_key", "-key", "apikey", "change", "placeholder"])
}
