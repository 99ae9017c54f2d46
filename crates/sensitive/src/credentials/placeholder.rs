//! Values that look like a credential and are none.

use super::bytes::{IN_WORD, mentions};

const EXAMPLE_MARKS: &[&str] =
    &["example", "xxxx", "***", "...", "…", "${", "{{", "your_", "your-", "redacted", "dummy"];
/// Words that say what belongs there, as in `changeme` or `my-secret`.
const DESCRIPTIONS: &[&str] = &["pass", "secret", "token", "_key", "-key", "apikey", "change", "placeholder"];

/// Whether `value` only stands for a credential: a variable, a blank to fill in, or an example.
pub fn is_placeholder(value: &[u8]) -> bool {
    match value {
        [] | [b'$' | b'%' | b'#', b'{' | b'(', ..] | [b'<' | b'{' | b'[', ..] | [b'%', .., b'%' | b's'] => true,
        [b'$', name @ ..] if name.iter().all(|&byte| IN_WORD[usize::from(byte)]) => true,
        [first, rest @ ..] if rest.iter().all(|byte| byte == first) => true,
        _ if mentions(value, EXAMPLE_MARKS) => true,
        _ => !value.iter().any(u8::is_ascii_digit) && mentions(value, DESCRIPTIONS),
    }
}
