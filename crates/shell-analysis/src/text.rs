//! Text that is only partly known. Three of Unicode's noncharacters stand for the parts that are not.

use std::rc::Rc;

/// What flows through a pipe or lies in a file or variable.
pub(crate) type Text = Rc<str>;

/// Anything, or nothing: an inherited variable, or most programs' output.
pub const UNKNOWN: &str = "\u{FDD0}";
/// Some name that is not empty and leads nowhere else: a date, or a file that a search picked.
pub const SOME_NAME: &str = "\u{FDD1}";
/// Whatever a server sent.
pub const DOWNLOADED: &str = "\u{FDD2}";

/// Whether `text` has one of the stand-ins above, or another noncharacter of their block.
///
/// Most text has none, and this check is much cheaper than searching for a particular one.
pub fn has_stand_in(text: &str) -> bool {
    // In UTF-8 the characters of that block share their first two bytes.
    const BLOCK: &[u8] = UNKNOWN.as_bytes();
    memchr::memchr_iter(BLOCK[0], text.as_bytes()).any(|at| text.as_bytes()[at + 1] == BLOCK[1])
}

/// Whether any part of `text` is [`UNKNOWN`].
pub fn has_unknown(text: &str) -> bool {
    has_stand_in(text) && text.contains('\u{FDD0}')
}

/// The text as a message shows it.
pub fn display(text: &str) -> String {
    let is_unknown = |char| ('\u{FDD0}'..='\u{FDEF}').contains(&char);
    text.chars().map(|char| if is_unknown(char) { '…' } else { char }).collect()
}

/// Whether `text` matches one of the globs that `|` joins.
pub fn any_matches(patterns: &str, text: &str) -> bool {
    pieces(patterns, b'|').any(|pattern| hookcell_glob::matches(pattern, text))
}

/// The pieces between an ASCII separator that are not empty. On short text this is much cheaper than `str::split`.
pub fn pieces(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while *bytes.get(end)? == separator {
            end += 1;
        }
        let start = end;
        while end < bytes.len() && bytes[end] != separator {
            end += 1;
        }
        text.get(start..end)
    })
}
