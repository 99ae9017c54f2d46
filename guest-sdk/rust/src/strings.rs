//! Changes the strings in JSON text and nothing else, so its shape, order and numbers stay, however deep it nests.

use std::borrow::Cow;

use crate::Result;
use crate::sensitive::{MASK, is_credential, mask};

/// From this length, a string of nothing but base64 is an image or a document, which a chance match would ruin.
const MIN_ENCODED_BYTES: usize = 4096;

/// `json` with each string for which `change` gives another. It is borrowed if there is none.
///
/// `change` gets the string and, first, the key that it is the value of. That is empty for an item or a key.
pub fn map_strings(json: &str, mut change: impl FnMut(&str, &str) -> Option<String>) -> Result<Cow<'_, str>> {
    let (mut changed, mut copied, mut at, mut previous) = (String::new(), 0, 0, String::new());
    while let Some(gap) = json[at..].find('"') {
        let (start, is_value) = (at + gap, json[at..at + gap].trim_ascii() == ":");
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let text = strings.next().transpose()?.unwrap_or_default();
        at = start + strings.byte_offset();
        if let Some(new) = change(if is_value { &previous } else { "" }, &text) {
            changed.extend([&json[copied..start], &serde_json::to_string(&new)?]);
            copied = at;
        }
        previous = text;
    }
    Ok(if copied == 0 { json.into() } else { (changed + &json[copied..]).into() })
}

/// `text`, the value of `key`, with its credentials masked. `None` if it has none. This fits [`map_strings`].
pub fn mask_string(key: &str, text: &str) -> Option<String> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    if is_credential(key, text) {
        return Some(MASK.into());
    } else if text.len() >= MIN_ENCODED_BYTES && text.bytes().all(is_base64) {
        return None;
    }
    match mask(text) {
        Cow::Owned(masked) => Some(masked),
        Cow::Borrowed(_) => None,
    }
}

/// `text`, cut to `max_bytes` with a note of what is missing.
pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.split_at(text.floor_char_boundary(max_bytes)) {
        (_, "") => text.into(),
        (start, rest) => format!("{start}… ({} more bytes)", rest.len()).into(),
    }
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
    fn an_image_is_left_whole() {
        assert_eq!(mask_string("data", &format!("/AIza{}/", "q7Zk2".repeat(7)).repeat(200)), None);
    }

    #[test]
    fn cuts_say_what_is_missing() {
        assert_eq!([shorten("éé", 3), shorten("éé", 4)], ["é… (2 more bytes)", "éé"]);
        assert_eq!(first_lines("a\r\nb\r\nc\r\n", 1), "a\n… and 2 more");
    }
}
