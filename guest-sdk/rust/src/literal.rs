//! The strings in JSON text, found and decoded without parsing what is around them.
//!
//! serde_json would decode each whole, into a buffer that it grows and then copies. For a large tool output that
//! memory is most of a call's time.

use std::borrow::Cow;
use std::ops::Range;

/// Where each string lies, quotes included, after the key that it is the value of. That is `""` if there is none.
pub fn find_all(json: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let bytes = json.as_bytes();
    let is_unescaped = |&at: &usize| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    let mut quotes = memchr::memchr_iter(b'"', bytes).filter(is_unescaped);
    let mut previous = 0..0;
    std::iter::from_fn(move || {
        let place = quotes.next()?..quotes.next().map_or(json.len(), |quote| quote + 1);
        let is_value = bytes[previous.end..place.start].trim_ascii() == b":";
        let before = std::mem::replace(&mut previous, place.clone());
        Some((if is_value { &json[before] } else { r#""""# }, place))
    })
}

/// The text of a string, or `None` if `literal` is not one.
pub fn decode(literal: &str) -> Option<Cow<'_, str>> {
    decode_start(literal, usize::MAX).map(|(text, _)| text)
}

/// About the first `max_bytes` of a string's text, and how many bytes of JSON follow those.
pub fn decode_start(literal: &str, max_bytes: usize) -> Option<(Cow<'_, str>, usize)> {
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = String::new();
    loop {
        let room = &rest[..rest.floor_char_boundary(max_bytes.saturating_sub(text.len()))];
        let Some(at) = memchr::memchr(b'\\', room.as_bytes()) else {
            let text = if text.is_empty() { Cow::Borrowed(room) } else { Cow::Owned(text + room) };
            return Some((text, rest.len() - room.len()));
        };
        let (char, length) = unescape(&rest[at..])?;
        text.reserve(room.len());
        text.push_str(&rest[..at]);
        text.push(char);
        rest = &rest[at + length..];
    }
}

/// The character of the escape that `json` starts with, and the escape's length.
fn unescape(json: &str) -> Option<(char, usize)> {
    let char = match *json.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        same @ (b'"' | b'\\' | b'/') => same.into(),
        _ => {
            // Each `\uXXXX` is six bytes, and a character may take two of them.
            let unit = |at| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok();
            let char = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?;
            return Some((char, 6 * char.len_utf16()));
        }
    };
    Some((char, 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [&str; 16] = [
        "", "a", "é", r"\n", r"\t\r", r"\b\f", r#"\""#, r"\\", r"\/", r"\u0000", r"\u00E9", r"\ud83d", r"\ude00",
        r"\x", r"\u12", "u0041",
    ];

    #[test]
    fn agrees_with_serde_json() {
        for number in 0..PIECES.len().pow(3) {
            let literal = format!(r#""{}""#, [1, 16, 256].map(|step| PIECES[number / step % 16]).concat());
            let expected = serde_json::from_str::<String>(&literal).ok();
            assert_eq!(decode(&literal).as_deref(), expected.as_deref(), "{literal}");
            let Some(expected) = expected else { continue };
            assert_eq!(find_all(&format!("[{literal},1]")).collect::<Vec<_>>(), [(r#""""#, 1..literal.len() + 1)]);
            for max_bytes in 0..8 {
                let (start, unread) = decode_start(&literal, max_bytes).unwrap();
                let rest = format!("\"{}", &literal[literal.len() - 1 - unread..]);
                assert_eq!(start + decode(&rest).unwrap(), expected);
            }
        }
    }
}
