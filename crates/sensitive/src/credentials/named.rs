//! Credentials that only their name gives away: assignments, flags and headers.

use std::ops::Range;

use super::bytes::{ends_with, mentions, run_end};
use super::placeholder::is_placeholder;

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// People choose these, so any text can be one.
    Password,
    /// Machines make these, and `token` or `secret` also name much else.
    Key,
    Authorization,
}

/// How names end, without their separators.
const NAMES: [(Role, &[&str]); 3] = [
    (Role::Password, &["password", "passwd", "passphrase", "dbpass", "smtppass", "adminpass", "sshpass", "sqlpwd"]),
    (
        Role::Key,
        &[
            "token",
            "secret",
            "apikey",
            "accesskey",
            "secretkey",
            "secretkeybase",
            "privatekey",
            "accountkey",
            "authkey",
            "encryptionkey",
            "signingkey",
            "masterkey",
            "clientkeydata",
            "pass",
            "pwd",
            "auth",
        ],
    ),
    (Role::Authorization, &["authorization"]),
];

const BEARER: &[u8; 6] = b"Bearer";
const USER: &[u8; 6] = b"--user";
const SHORT_USER: &[u8; 2] = b"-u";

/// For each last letter of those endings, a bit for each letter that comes before it in one.
static LAST_PAIRS: [u32; 32] = {
    let (mut pairs, mut role) = ([0; 32], 0);
    while role < NAMES.len() {
        let mut endings = NAMES[role].1;
        while let [ending, rest @ ..] = endings {
            if let [.., before, last] = ending.as_bytes() {
                pairs[place_in_alphabet(*last)] |= 1 << place_in_alphabet(*before);
            }
            endings = rest;
        }
        role += 1;
    }
    pairs
};

/// Whether `text` ends in one of the words that a credential follows with no `=` or `:`.
#[inline(always)]
pub fn ends_in_keyword(text: &[u8]) -> bool {
    ends_with(text, BEARER) || ends_with(text, USER) || ends_with(text, SHORT_USER)
}

/// Dismisses nearly all names by their last two letters, in either case.
#[inline(always)]
pub fn may_be_name(word: &[u8]) -> bool {
    let [.., before, last] = *word else { return false };
    LAST_PAIRS[place_in_alphabet(last)] & (1 << place_in_alphabet(before)) != 0
}

/// From 1 to 26 for a letter in either case. Other bytes share these places.
#[inline(always)]
const fn place_in_alphabet(byte: u8) -> usize {
    byte as usize % 32
}

impl Role {
    fn of(name: &[u8]) -> Option<Self> {
        let mut letters = name.iter().rev().filter(|byte| !b"_-".contains(byte)).map(u8::to_ascii_lowercase);
        let last = letters.next()?;
        let ends_name = |ending: &str| {
            let (before, wanted) = ending.as_bytes().split_at(ending.len() - 1);
            wanted[0] == last && letters.clone().take(before.len()).eq(before.iter().rev().copied())
        };
        let (role, _) = NAMES.iter().find(|(_, endings)| endings.iter().any(|ending| ends_name(ending)))?;
        // A place in a list of results, which the model needs to ask for the rest.
        let is_cursor = *role == Self::Key && mentions(name, &["page", "next", "continuation", "cursor", "sync"]);
        (!is_cursor).then_some(*role)
    }

    /// `is_literal` says that the value cannot be an expression of some programming language.
    fn kind(self, value: &[u8], is_literal: bool) -> Option<&'static str> {
        let has = |class: fn(&u8) -> bool| value.iter().any(class);
        let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
            || is_literal && value.len() >= 16 && has(u8::is_ascii_lowercase) && capitals * 4 > value.len();
        let is_constant = value.contains(&b'_') && !has(u8::is_ascii_lowercase);
        let (kind, could_be) = match self {
            Self::Password if is_literal => ("a password", value.len() >= 5 && !is_keyword(value)),
            Self::Password => ("a password", value.len() >= 6 && is_mixed),
            Self::Key => ("a key or token", value.len() >= 8 && is_mixed && !is_constant),
            Self::Authorization => ("an authorization header", value.len() >= 8 && (is_mixed || capitals > 1)),
        };
        let is_location = matches!(value, [b'/', ..] | [b'.' | b'~', b'/' | b'.', ..]) && capitals < 5
            || value.starts_with(b"http")
            || value.starts_with(b"arn:");
        (could_be && !is_location && !is_placeholder(value) && (is_literal || !is_code(value))).then_some(kind)
    }
}

/// Whether a field or variable of this name and value holds a credential, as `api_key` does with a random value.
pub fn is_credential(name: &str, value: &str) -> bool {
    if !may_be_name(name.as_bytes()) {
        return false;
    }
    let Some(role) = Role::of(name.as_bytes()) else { return false };
    let word = if role == Role::Authorization { value.rsplit(' ').next().unwrap_or(value) } else { value };
    !word.contains(char::is_whitespace) && role.kind(word.as_bytes(), true).is_some()
}

pub struct Value {
    pub range: Range<usize>,
    role: Role,
    is_literal: bool,
    /// A call, a phrase, or anything else that goes on past the range.
    is_cut: bool,
}

impl Value {
    pub fn kind(&self, text: &[u8]) -> Option<&'static str> {
        if self.is_cut { None } else { self.role.kind(&text[self.range.clone()], self.is_literal) }
    }
}

/// The value that follows `name`, if that is the name of a credential.
pub fn value_after(text: &[u8], name: Range<usize>) -> Option<Value> {
    let blanks = |start| run_end(text, start, |byte| byte == b' ' || byte == b'\t');
    let word = &text[name.clone()];
    let paired_key = value_key(text, &name);
    let is_paired = paired_key.is_some();
    let name = paired_key.unwrap_or(name);
    let operator = blanks(name.end + quote_length(&text[name.end..]));
    let is_flag = word.starts_with(b"--") && text.get(name.end) == Some(&b' ');
    let (role, start) = match (word, &text[operator..]) {
        (_, [_, ..]) if word == BEARER => (Role::Key, operator),
        _ if (word == USER || word == SHORT_USER) && operator > name.end => {
            return login(text, operator + quote_length(&text[operator..]));
        }
        (_, [b'=', b'=', ..] | [b':', b':', ..]) => return None,
        (_, [b':', b'=', ..] | [b'=', b'>', ..]) => (Role::of(word)?, operator + 2),
        (_, [b'=' | b':', ..]) => (Role::of(word)?, operator + 1),
        (_, [first, ..]) if is_flag && *first != b'-' => (Role::of(word)?, operator),
        _ => return None,
    };
    // `NAME=value`, with no blanks.
    let is_tight = start == name.end + 1 && text[name.end] == b'=' && blanks(start) == start;
    let is_capitals = !word.iter().any(u8::is_ascii_lowercase);
    let is_setting = is_tight && (word.starts_with(b"--") || is_capitals);
    let in_query = is_tight && matches!(text[..name.start], [.., b'?' | b'&' | b';']);
    let quote = quote_length(&text[blanks(start)..]);
    let mut start = blanks(start) + quote;
    if role == Role::Authorization {
        let scheme_end = run_end(text, start, |byte| byte.is_ascii_alphabetic());
        if text.get(scheme_end) == Some(&b' ') {
            start = scheme_end + 1;
        }
    }
    let ends: &[u8] = match quote {
        0 if is_setting && !in_query => b" \"'`\\;",
        0 => b" \"'`\\;&,()[]<>{}",
        _ if is_setting => &text[start - 1..start],
        _ => b" \"'`\\",
    };
    let end = run_end(text, start, |byte| byte >= b' ' && !ends.contains(&byte));
    let is_cut = match quote {
        0 => matches!(text.get(end), Some(b'(' | b'[' | b'<' | b'{')) || is_setting && text[start..end].contains(&b'('),
        _ => text.get(end) == Some(&b' '),
    };
    // As in a Compose file. Elsewhere a bare word may be a type or a variable, and after a flag its help text.
    let is_yaml_variable =
        (is_capitals || is_paired) && text[name.end] == b':' && matches!(text.get(end), None | Some(b'\r' | b'\n'));
    let is_literal = quote > 0 || is_setting || in_query || is_yaml_variable;
    Some(Value { range: start..end, role, is_literal, is_cut })
}

/// The key `value` that follows `name: NAME`, as in a Kubernetes container's `env`, in YAML or JSON.
fn value_key(text: &[u8], name: &Range<usize>) -> Option<Range<usize>> {
    /// Room for the next line's indent, and for a line number or a diff's sign before it.
    const MAX_GAP: usize = 80;

    let without_padding = |mut text: &'_ [u8]| {
        while let [rest @ .., b' ' | b'"' | b'\'' | b'\\'] = text {
            text = rest;
        }
        text.len()
    };
    let before = text[..without_padding(&text[..name.start])].strip_suffix(b":")?;
    if !ends_with(&before[..without_padding(before)], b"name") {
        return None;
    }
    let near = &text[..text.len().min(name.end + MAX_GAP)];
    let mut start = run_end(near, name.end, |byte| !byte.is_ascii_alphabetic());
    // The line break may be an escape, in JSON that is itself printed.
    if near[start - 1..].starts_with(b"\\n") {
        start = run_end(near, start + 1, |byte| !byte.is_ascii_alphabetic());
    }
    let after = text[start..].strip_prefix(b"value")?;
    after[quote_length(after)..].starts_with(b":").then(|| start..start + "value".len())
}

/// The password of `curl -u name:password`. Other programs take `user:group` there, so it must look made up.
fn login(text: &[u8], start: usize) -> Option<Value> {
    let colon = run_end(text, start, |byte| byte > b' ' && byte != b':');
    let start = colon + 1;
    if text.get(colon) != Some(&b':') || text[start..].starts_with(b"//") {
        return None;
    }
    let range = start..run_end(text, start, |byte| byte > b' ' && !b"\"'`\\".contains(&byte));
    Some(Value { range, role: Role::Password, is_literal: false, is_cut: false })
}

/// The length of the quote that `text` starts with, which may be escaped.
fn quote_length(text: &[u8]) -> usize {
    match text {
        [b'"' | b'\'', ..] => 1,
        [b'\\', b'"' | b'\'', ..] => 2,
        _ => 0,
    }
}

fn is_keyword(value: &[u8]) -> bool {
    ["false", "string", "required", "optional", "undefined", "hidden"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether an unquoted value is a variable, a field or a type, such as `args.token2` or `Uint8Array`.
fn is_code(value: &[u8]) -> bool {
    let is_name = |part: &[u8]| {
        part.split(|&byte| byte == b'_').all(|word| word.len() < 24)
            && !part.first().is_some_and(u8::is_ascii_digit)
            && part.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte))
    };
    let has_parts = value.iter().any(|byte| b"._:".contains(byte));
    let is_familiar = || mentions(value, &["key", "token", "secret", "password", "str", "array", "byte", "auth"]);
    value.split(|byte| b".:*?!".contains(byte)).all(is_name) && (has_parts || is_familiar())
}
