//! Text that is only partly known. Three of Unicode's noncharacters stand for the parts that are not.

/// Anything, or nothing: an inherited variable, or most programs' output.
pub const UNKNOWN: &str = "\u{FDD0}";
/// Some name that is not empty and leads nowhere else: a date, or a file that a search picked.
pub const SOME_NAME: &str = "\u{FDD1}";
/// Whatever a server sent.
pub const DOWNLOADED: &str = "\u{FDD2}";

/// Whether `text` has one of the stand-ins above, or another noncharacter of their block.
///
/// A search for a string is slow to set up, and most text has none, so this goes before one.
pub fn has_stand_in(text: &str) -> bool {
    memchr::memchr_iter(0xEF, text.as_bytes()).any(|at| text.as_bytes()[at + 1] == 0xB7)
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

/// Whether `text` matches a shell pattern. A class such as `[a-z]` is taken to match any character.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    let mut last_star = None;
    loop {
        match (pattern, text) {
            ([], []) | ([b'*'], _) => return true,
            ([b'*', rest @ ..], _) => (pattern, last_star) = (rest, Some((rest, text))),
            ([b'[', class @ ..], [_, after @ ..]) if let Some(end) = class.iter().position(|&byte| byte == b']') => {
                (pattern, text) = (&class[end + 1..], after);
            }
            ([wanted, rest @ ..], [found, after @ ..]) if wanted == found || *wanted == b'?' => {
                (pattern, text) = (rest, after);
            }
            _ => match last_star {
                Some((rest, [_, after @ ..])) => (pattern, text, last_star) = (rest, after, Some((rest, after))),
                _ => return false,
            },
        }
    }
}

/// Whether `text` matches one of the patterns that `|` joins.
pub fn any_matches(patterns: &str, text: &str) -> bool {
    pieces(patterns, b'|').any(|pattern| glob_matches(pattern, text))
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
