//! Makes outside text safe to show, and helps with slips of the pen.

use serde::de::DeserializeOwned;

/// The most that a reason or a hook's messages may hold.
pub const MAX_MESSAGE_BYTES: usize = 8 << 10;

/// `text` without terminal escapes and other characters that act on a display, cut to about `max_bytes`.
pub fn clean(text: &str, max_bytes: usize) -> String {
    let mut cleaned = String::new();
    // Line by line, so that an escape which is never closed cannot swallow the rest.
    let printable = text.trim().split_inclusive('\n').flat_map(anstream::adapter::strip_str).flat_map(str::chars);
    for c in printable.filter(|&c| !acts_on_display(c)) {
        if cleaned.len() >= max_bytes {
            return cleaned + "… (cut)";
        }
        cleaned.push(c);
    }
    cleaned
}

pub fn one_line(text: &str, max_bytes: usize) -> String {
    clean(text, max_bytes).replace('\n', " ")
}

/// `text` made fit to be a reason or a message.
pub fn message(text: &str) -> String {
    clean(text, MAX_MESSAGE_BYTES)
}

/// The same JSON, with the characters that act on a display escaped. serde escapes only those below a space.
pub fn inert_json(json: &str) -> String {
    let mut inert = String::with_capacity(json.len());
    for c in json.chars() {
        if acts_on_display(c) {
            inert += &format!("\\u{:04x}", u32::from(c));
        } else {
            inert.push(c);
        }
    }
    inert
}

fn acts_on_display(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text under the name of whoever said it.
pub fn labelled(name: &str, text: &str) -> String {
    format!("[{name}] {}", message(text))
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The known name that `name` is likely a slip of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&letters(name), &letters(known)), known));
    let (distance, nearest) = distances.min()?;
    let most_slips = if nearest.len() > 5 { 2 } else { 1 };
    (distance <= most_slips).then_some(nearest)
}

/// Parses TOML. An error is one line that has the line's number and, for an unknown name, the likely one.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let cause = with_suggestion(error.message());
        error.span().map_or_else(|| cause.clone(), |span| at_line(text, span.start, &cause))
    })
}

/// `cause` with its line's number. A character that came from a web page is named, since it looks right.
pub fn at_line(text: &str, offset: usize, cause: &str) -> String {
    let number = line_of(text, offset);
    let is_lookalike = |c: &char| c.is_whitespace() && !c.is_ascii() || "\u{200b}“”‘’".contains(*c);
    match text.lines().nth(number - 1).and_then(|line| line.chars().find(is_lookalike)) {
        Some(c) => format!("line {number}: {cause} (the line has {c:?}, which is no plain space or quote)"),
        None => format!("line {number}: {cause}"),
    }
}

pub fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a question, where one of those is close.
pub fn with_suggestion(message: &str) -> String {
    let message =
        message.trim().replacen("unknown field", "unknown key", 1).replacen("unknown variant", "unknown value", 1);
    let mut names = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown ")
        && let Some((complaint, _)) = message.split_once(", expected")
        && let Some(likely) = names.next().and_then(|unknown| closest(unknown, names))
    {
        return format!("{complaint}; did you mean `{likely}`?");
    }
    message
}

/// `text` as a TOML string, for a config line that we suggest.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_keeps_text_and_drops_what_acts() {
        assert_eq!(clean("\x1b[31m已拦截\x1b[0m\r\n\x1b]0;title\x07a\tb\u{9b}\u{202e}\0", 99), "已拦截\na\tb");
        assert_eq!(clean("ééé", 3), "éé… (cut)");
    }
}
