//! What callers do with the scanner: find the first credential, or mask them all.

use std::borrow::Cow;

use super::credential::Credential;
use super::scanner::Scanner;

/// What [`mask`] puts in a credential's place.
pub const MASK: &str = "[redacted]";
/// How far [`mask_start`] reads past its cut. Half a credential might not be recognised.
pub const MARGIN_BYTES: usize = 16 << 10;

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
    let start = if copied == 0 { Cow::Borrowed(&text[..end]) } else { Cow::Owned(masked + &text[copied..end]) };
    (start, text.len() - end)
}
