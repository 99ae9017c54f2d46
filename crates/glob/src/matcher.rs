//! Matches text against a pattern, without recursion and without allocating.

use crate::set::Set;

/// Whether all of `text` matches `pattern`.
#[inline(always)]
pub fn matches(pattern: &str, text: &str) -> bool {
    // The guards try long lists of patterns, and most differ from the text in their first byte.
    if let (Some(wanted), Some(found)) = (pattern.bytes().next(), text.bytes().next())
        && wanted != found
        && !is_wildcard(wanted)
    {
        return false;
    }
    matches_with::<false>(pattern, text)
}

/// Like [`matches`], but an ASCII letter matches in either case.
pub fn matches_ignoring_case(pattern: &str, text: &str) -> bool {
    matches_with::<true>(pattern, text)
}

/// Whether a file's `name` matches a pattern from the config, in either case. `[id].*` is both a set and, as web
/// frameworks name their files, that very text.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    matches_ignoring_case(pattern, name)
        || (pattern.contains('[') && matches_ignoring_case(&without_sets(pattern), name))
}

/// The pattern in which each `[` is literal.
pub fn without_sets(pattern: &str) -> String {
    pattern.replace('[', "[[]")
}

/// Whether this byte of a pattern may start something other than literal text.
#[inline(always)]
pub const fn is_wildcard(byte: u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[')
}

/// The pattern with `*` for each of its wildcards, so that what lies between the stars is its literal text.
pub fn widen(pattern: &str) -> String {
    let mut widened = String::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        if let Some((_, after)) = Set::parse(rest) {
            widened.push('*');
            rest = after;
        } else {
            widened.push(if first == '?' { '*' } else { first });
            rest = &rest[first.len_utf8()..];
        }
    }
    widened
}

/// How many bytes of the pattern and of the text have been matched.
#[derive(Clone, Copy)]
struct Position {
    pattern: usize,
    text: usize,
}

#[inline(never)]
fn matches_with<const IGNORES_CASE: bool>(pattern: &str, text: &str) -> bool {
    let mut at = Position { pattern: 0, text: 0 };
    // After a mismatch the last star takes one more byte. Earlier stars never need to.
    let mut after_star = None;
    while let Some(&found) = text.as_bytes().get(at.text) {
        let next = match pattern.as_bytes().get(at.pattern) {
            Some(b'*') if at.pattern + 1 == pattern.len() => return true,
            Some(b'*') => {
                after_star = Some(Position { pattern: at.pattern + 1, text: at.text });
                after_star
            }
            Some(b'?' | b'[') => match_one_character(pattern, text, at, IGNORES_CASE),
            Some(wanted) if *wanted == found || (IGNORES_CASE && wanted.eq_ignore_ascii_case(&found)) => {
                Some(Position { pattern: at.pattern + 1, text: at.text + 1 })
            }
            _ => None,
        };
        if let Some(next) = next {
            at = next;
        } else if let Some(retry) = &mut after_star {
            retry.text += 1;
            at = *retry;
        } else {
            return false;
        }
    }
    pattern.as_bytes()[at.pattern..].iter().all(|&byte| byte == b'*')
}

/// The position after the `?` or `[` at `at`, if the text's next character matches it.
#[cold]
fn match_one_character(pattern: &str, text: &str, at: Position, ignores_case: bool) -> Option<Position> {
    let found = text.get(at.text..)?.chars().next()?;
    let wildcard = &pattern[at.pattern..];
    let (is_match, rest) = match Set::parse(wildcard) {
        Some((set, rest)) => (set.contains(found, ignores_case), rest),
        None => (wildcard.starts_with('?') || found == '[', &wildcard[1..]),
    };
    is_match.then_some(Position { pattern: pattern.len() - rest.len(), text: at.text + found.len_utf8() })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn agrees_with_bash() {
        let patterns = "* ** a* *a *a*b ? ?? *? a?c [abc] [a-c]* [!a-c] [^a] []a] [!]] [a-] [*] [ [a a[ [[] \
            [[:digit:]] [[:alpha:]_]* [![:upper:]] é [é] [!é] *.[ch]";
        let texts =
            ["", "a", "b", "d", "A", "7", "_x", "ab", "abc", "aab", "é", "aéc", "]", "-", "*", "[", "[a", "x.c"];
        let script = "for text; do case $text in $0) printf y ;; *) printf n ;; esac; done";
        for pattern in patterns.split_whitespace() {
            let mut bash = Command::new("bash");
            let theirs = bash.env("LC_ALL", "C.UTF-8").args(["-c", script, pattern]).args(texts).output().unwrap();
            let ours: String = texts.iter().map(|text| if matches(pattern, text) { 'y' } else { 'n' }).collect();
            assert_eq!(ours, String::from_utf8(theirs.stdout).unwrap(), "{pattern}");
        }
    }

    #[test]
    fn case_is_ignored_only_on_request() {
        assert!(matches_ignoring_case("*.[a-p]EM", "Key.Pem") && !matches("*.[a-p]EM", "Key.Pem"));
        assert!(!matches_ignoring_case("[!a]", "A"));
    }

    #[test]
    fn widening_leaves_the_literal_text() {
        assert_eq!(widen("a?b[c-e]f*[g"), "a*b*f*[g");
    }
}
