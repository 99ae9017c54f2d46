//! Classes of bytes, and searches through them.

use crate::letters::Letters;

pub static IN_WORD: [bool; 256] = alphanumerics_and(b"_-.");
#[doc(hidden)]
pub static IN_BASE64: [bool; 256] = alphanumerics_and(b"+/=");

/// A class of bytes as a table. Comparisons would branch, and random text makes branches slow.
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
pub fn run_end(text: &[u8], mut start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    // Built for size, an iterator's search costs a call for each word.
    while start < text.len() && belongs(text[start]) {
        start += 1;
    }
    start
}

/// Like the method of a slice, but most texts cost only a comparison of their last byte.
#[inline(always)]
pub fn ends_with(text: &[u8], ending: &[u8]) -> bool {
    text.last() == ending.last() && text.ends_with(ending)
}

/// How much of a text [`mentions`] reads. Telling words come early, and a long text should cost no more than a short.
const MENTION_BYTES: usize = 48;

/// Whether the start of `text` has any of `words`, which are in lower case.
pub fn mentions(text: &[u8], words: &[&str]) -> bool {
    let start = &text[..text.len().min(MENTION_BYTES)];
    let present = Letters::of(start);
    let mut likely = words.iter().filter(|word| word.bytes().all(|byte| present.has(byte)));
    likely.any(|word| {
        let mut places = start.windows(word.len()).filter(|place| place[0].to_ascii_lowercase() == word.as_bytes()[0]);
        places.any(|place| place.eq_ignore_ascii_case(word.as_bytes()))
    })
}
