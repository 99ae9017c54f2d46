//! The spellings that a volume which folds case, as macOS's do, takes for one name.

use std::borrow::Cow;

/// All the characters whose full case folding and canonical decomposition are ASCII. No other matters to an ASCII name,
/// so plugins need none of Unicode's tables.
#[rustfmt::skip]
pub const FOLDS: [(char, &str); 13] = [
    ('\u{17F}', "s"), ('\u{212A}', "k"), ('\u{37E}', ";"), ('\u{1FEF}', "`"), ('\u{DF}', "ss"), ('\u{1E9E}', "ss"),
    ('\u{FB00}', "ff"), ('\u{FB01}', "fi"), ('\u{FB02}', "fl"), ('\u{FB03}', "ffi"), ('\u{FB04}', "ffl"),
    ('\u{FB05}', "st"), ('\u{FB06}', "st"),
];

/// `path` in small ASCII letters, wherever such a volume would take it for those.
pub fn folded(path: &str) -> Cow<'_, str> {
    if path.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return path.into();
    }
    let mut folded = String::with_capacity(path.len());
    for character in path.chars() {
        match character {
            _ if character.is_ascii() => folded.push(character.to_ascii_lowercase()),
            // HFS+ skips these.
            '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{206A}'..='\u{206F}' | '\u{FEFF}' => {}
            _ => match FOLDS.iter().find(|(odd, _)| *odd == character) {
                Some((_, plain)) => folded.push_str(plain),
                None => folded.push(character),
            },
        }
    }
    folded.into()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn agrees_with_pythons_unicode_tables() {
        let script = "from unicodedata import normalize
for code in [*range(128, 0xD800), *range(0xE000, 0x110000)]:
    text = normalize('NFD', normalize('NFD', chr(code)).casefold())
    if text.isascii(): print(code, text)";
        let theirs = Command::new("python3").args(["-c", script]).output().unwrap().stdout;
        let line = |character: char| {
            let text = folded(&character.to_string()).into_owned();
            (text.is_ascii() && !text.is_empty()).then(|| format!("{} {text}\n", u32::from(character)))
        };
        assert_eq!(('\u{80}'..=char::MAX).filter_map(line).collect::<String>(), String::from_utf8(theirs).unwrap());
    }
}
