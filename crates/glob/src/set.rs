//! A set of characters in brackets.

pub struct Set<'a> {
    members: &'a str,
    is_negated: bool,
}

impl<'a> Set<'a> {
    /// Reads the set that `pattern` starts with, and gives the rest of the pattern.
    pub fn parse(pattern: &'a str) -> Option<(Self, &'a str)> {
        let inside = pattern.strip_prefix('[')?;
        let is_negated = inside.starts_with(['!', '^']);
        let inside = if is_negated { &inside[1..] } else { inside };
        // A `]` that comes first is a member.
        let mut rest = inside.strip_prefix(']').unwrap_or(inside);
        while !rest.starts_with(']') {
            rest = match named_class(rest) {
                Some((_, after)) => after,
                None => &rest[rest.chars().next()?.len_utf8()..],
            };
        }
        let members = &inside[..inside.len() - rest.len()];
        Some((Self { members, is_negated }, &rest[1..]))
    }

    pub fn contains(&self, character: char, ignores_case: bool) -> bool {
        let is_listed = if ignores_case {
            self.lists(character.to_ascii_lowercase()) || self.lists(character.to_ascii_uppercase())
        } else {
            self.lists(character)
        };
        is_listed != self.is_negated
    }

    fn lists(&self, character: char) -> bool {
        let mut rest = self.members;
        loop {
            if let Some((name, after)) = named_class(rest) {
                if is_in_class(name, character) {
                    return true;
                }
                rest = after;
                continue;
            }
            let mut members = rest.chars();
            let Some(first) = members.next() else { return false };
            let mut last = first;
            if members.as_str().len() > 1 && members.as_str().starts_with('-') {
                last = members.nth(1).unwrap_or(first);
            }
            if (first..=last).contains(&character) {
                return true;
            }
            rest = members.as_str();
        }
    }
}

/// The name in the `[:name:]` that `text` starts with, and the text after it.
fn named_class(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix("[:")?;
    let (name, rest) = inside.split_at(inside.bytes().take_while(u8::is_ascii_lowercase).count());
    Some((name, rest.strip_prefix(":]")?))
}

fn is_in_class(name: &str, character: char) -> bool {
    // Unicode's tables would add kilobytes to each plugin, so any other character counts as a letter of no case.
    if !character.is_ascii() {
        return matches!(name, "alnum" | "alpha" | "graph" | "print" | "word");
    }
    match name {
        "alnum" => character.is_ascii_alphanumeric(),
        "alpha" => character.is_ascii_alphabetic(),
        "ascii" => true,
        "blank" => matches!(character, ' ' | '\t'),
        "cntrl" => character.is_ascii_control(),
        "digit" => character.is_ascii_digit(),
        "graph" => character.is_ascii_graphic(),
        "lower" => character.is_ascii_lowercase(),
        "print" => character.is_ascii_graphic() || character == ' ',
        "punct" => character.is_ascii_punctuation(),
        "space" => character.is_ascii_whitespace(),
        "upper" => character.is_ascii_uppercase(),
        "word" => character.is_ascii_alphanumeric() || character == '_',
        "xdigit" => character.is_ascii_hexdigit(),
        _ => false,
    }
}
