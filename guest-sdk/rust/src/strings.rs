//! Changes the strings in JSON text and nothing else, so its shape, order and numbers stay, however deep it nests.

use std::borrow::Cow;

use hookcell_sensitive::{IN_BASE64, MARGIN_BYTES, MASK, is_credential, mask, mask_start};

use crate::error::Result;
use crate::literal;

const INVALID: &str = "a string is not valid JSON";
/// From this length, a string of nothing but base64 is an image or a document, which a chance match would ruin.
const MIN_ENCODED_BYTES: usize = 4096;

/// `json` with each string for which `change` gives another. It is borrowed if there is none.
///
/// `change` gets the string and, first, the key that it is the value of. That is empty for an item or a key.
pub fn map_strings(json: &str, mut change: impl FnMut(&str, &str) -> Option<String>) -> Result<Cow<'_, str>> {
    let (mut changed, mut copied) = (Vec::new(), 0);
    for (key, place) in literal::find_all(json) {
        let key = literal::decode(key).ok_or(INVALID)?;
        let text = literal::decode(&json[place.clone()]).ok_or(INVALID)?;
        if let Some(new) = change(&key, &text) {
            // The text may be megabytes, and its memory can hold the result.
            drop(text);
            changed.reserve(json.len() - copied);
            changed.extend(&json.as_bytes()[copied..place.start]);
            serde_json::to_writer(&mut changed, &new)?;
            copied = place.end;
        }
    }
    Ok(if copied == 0 { json.into() } else { (String::from_utf8(changed)? + &json[copied..]).into() })
}

/// `json` with its credentials masked, and each string cut to about `max_text_bytes` with a note of what is missing.
/// It is `None` if that takes more than `max_bytes`. Most of what is cut is never decoded, so the note counts its JSON.
pub fn abridge(json: &str, max_text_bytes: usize, max_bytes: usize) -> Result<Option<String>> {
    let (mut abridged, mut copied) = (String::new(), 0);
    let window = max_text_bytes.saturating_add(MARGIN_BYTES);
    for (key, place) in literal::find_all(json) {
        let (text, unread) = literal::decode_start(&json[place.clone()], window).ok_or(INVALID)?;
        let kept = match mask_start(&text, max_text_bytes) {
            _ if is_credential(&literal::decode(key).ok_or(INVALID)?, &text) => MASK.into(),
            (start, 0) if unread == 0 => start,
            (start, left) => with_note(&start, left + unread).into(),
        };
        abridged.extend([&json[copied..place.start], &serde_json::to_string(&kept)?]);
        copied = place.end;
        if abridged.len() > max_bytes {
            return Ok(None);
        }
    }
    Ok((abridged.len() + json.len() - copied <= max_bytes).then(|| abridged + &json[copied..]))
}

/// `text`, the value of `key`, with its credentials masked. `None` if it has none. This fits [`map_strings`].
pub fn mask_string(key: &str, text: &str) -> Option<String> {
    if is_credential(key, text) {
        return Some(MASK.into());
    }
    if text.len() >= MIN_ENCODED_BYTES && text.bytes().all(|byte| IN_BASE64[usize::from(byte)]) {
        return None;
    }
    let masked = mask(text);
    if memchr::memchr(0, masked.as_bytes()).is_some()
        && let Cow::Owned(narrow) = mask(&without_utf16_padding(&masked))
    {
        return Some(narrow);
    }
    match masked {
        Cow::Owned(masked) => Some(masked),
        Cow::Borrowed(_) => None,
    }
}

/// UTF-16 that was read as UTF-8 has a NUL beside each ASCII letter. A NUL on its own is a separator, and stays.
fn without_utf16_padding(text: &str) -> String {
    let is_nul = |at: usize| text.as_bytes().get(at) == Some(&0);
    let is_padding = |at: usize| is_nul(at) && (is_nul(at + 2) || is_nul(at.wrapping_sub(2)));
    text.char_indices().filter(|&(at, _)| !is_padding(at)).map(|(_, character)| character).collect()
}

/// `text`, cut to `max_bytes` with a note of what is missing.
pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.split_at(text.floor_char_boundary(max_bytes)) {
        (_, "") => text.into(),
        (start, rest) => with_note(start, rest.len()).into(),
    }
}

fn with_note(start: &str, missing_bytes: usize) -> String {
    format!("{start}… ({missing_bytes} more bytes)")
}

/// The first `max_lines` of `text`, with a note of how many more it has.
pub fn first_lines(text: &str, max_lines: usize) -> String {
    let mut lines = text.trim_end().lines();
    let first = lines.by_ref().take(max_lines).collect::<Vec<_>>().join("\n");
    match lines.count() {
        0 => first,
        more => format!("{first}\n… and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masking_changes_only_the_credentials() {
        let json = r#"{"z": 1e400, "password" : "§", "list": ["password", "sunshine"], "a": "\"\nDB_PASSWORD=§"}"#;
        let masked = map_strings(&json.replace('§', "sunshine"), mask_string).unwrap().into_owned();
        assert_eq!(masked, json.replace('§', MASK));
        assert!(matches!(map_strings(&masked, mask_string), Ok(Cow::Borrowed(_))));
    }

    #[test]
    fn an_abridged_text_is_masked_and_cut_or_else_too_long() {
        let json = format!(r#"{{"password": "sunshine", "log": ["é\nPASSWORD=sunshine {}", 1]}}"#, "a".repeat(50_000));
        let expected = r#"{"password": "[redacted]", "log": ["é\nPASSWORD=[redacted]… (50001 more bytes)", 1]}"#;
        assert_eq!(abridge(&json, 15, expected.len()).unwrap().as_deref(), Some(expected));
        assert_eq!(abridge(&json, 15, expected.len() - 1).unwrap(), None);
    }

    #[test]
    fn a_cut_is_noted_even_after_a_credential_that_outruns_the_margin() {
        let json = format!(r#""ghp_{} and more""#, "q7Zk2".repeat(MARGIN_BYTES));
        let abridged = abridge(&json, 15, 100).unwrap().unwrap();
        assert!(abridged.starts_with(r#""[redacted]… ("#), "{abridged}");
    }

    #[test]
    fn an_image_is_left_whole() {
        assert_eq!(mask_string("data", &format!("/AIza{}/", "q7Zk2".repeat(7)).repeat(200)), None);
    }

    #[test]
    fn cuts_say_what_is_missing() {
        assert_eq!([shorten("éé", 3), shorten("éé", 4)], ["é… (2 more bytes)", "éé"]);
        assert_eq!(first_lines("a\r\nb\r\nc\r\n", 1), "a\n… and 2 more");
    }
}
