//! Turns words into arguments: `~`, variables, substitutions, braces and splitting. Patterns stay as they are.

use std::borrow::Cow;

use super::scratch;
use super::state::{Context, Shell};
use crate::path;
use crate::syntax::{Part, Script, Word};
use crate::text::{SOME_NAME, Text, UNKNOWN, has_stand_in};

// Noncharacters that mark, in a word being expanded, what was not quoted.
/// Separates arguments, and the items of an array.
pub const BREAK: &str = "\u{FDE0}";
const OPEN: char = '\u{FDE1}';
const COMMA: char = '\u{FDE2}';
const CLOSE: char = '\u{FDE3}';

/// The number that bash gives to the first `<(…)`.
const FIRST_PIPE_DESCRIPTOR: usize = 63;

impl Shell<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Vec<String> {
        let mut args = Vec::new();
        for word in words {
            let text = self.expand(word, true);
            let keeps_empty = matches!(word.first(), Some(Part::Quoted(_) | Part::Approximate(_))) && text.is_empty();
            if !has_stand_in(&text) {
                if (keeps_empty || !text.is_empty()) && self.spend(1, text.len()) {
                    args.push(text);
                }
                continue;
            }
            for field in text.split(BREAK).filter(|field| !field.is_empty()) {
                self.expand_braces(field, &mut args);
            }
        }
        args
    }

    /// Expands a word that stays one, such as a file to redirect to.
    pub(super) fn expand_whole(&mut self, word: &[Part]) -> String {
        let text = self.expand(word, false);
        if has_stand_in(&text) { text.replace(BREAK, " ") } else { text }
    }

    fn expand(&mut self, word: &[Part], splits: bool) -> String {
        let mut text = String::new();
        for (index, part) in word.iter().enumerate() {
            let split = |value: String, quoted: bool| {
                if splits && !quoted {
                    value.split_ascii_whitespace().collect::<Vec<_>>().join(BREAK).into()
                } else {
                    value.into()
                }
            };
            let value: Cow<str> = match part {
                Part::Bare(bare) => {
                    let bare = if index == 0 { self.expand_tilde(bare) } else { bare.into() };
                    if splits { mark_braces(bare) } else { bare }
                }
                Part::Quoted(quoted) | Part::Approximate(quoted) => quoted.into(),
                Part::Variable { name, modifier, quoted, .. } => {
                    let value = self.variable(name, modifier);
                    let folder = scratch::folder(name, modifier, &value, &word[index + 1..]);
                    split(folder.map_or(value, String::from), *quoted)
                }
                Part::Output { script, quoted } => split(self.capture(script).trim_end_matches('\n').into(), *quoted),
                Part::Process(script) => {
                    let output = self.capture(script);
                    let file = format!("/dev/fd/{}", FIRST_PIPE_DESCRIPTOR + self.files.len());
                    self.files.insert(file.clone(), output);
                    file.into()
                }
                Part::Arithmetic(expression) => {
                    self.expand(expression, false);
                    SOME_NAME.into()
                }
            };
            if !self.spend(0, value.len()) {
                return UNKNOWN.into();
            }
            text.push_str(&value);
        }
        text
    }

    /// Also after `=`, as bash does for `of=~/file` and many programs do for `--file=~/file`.
    fn expand_tilde<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut tildes = memchr::memchr_iter(b'~', text.as_bytes());
        let Some(tilde) = tildes.find(|&at| at == 0 || text[..at].ends_with('=')) else { return text.into() };
        let (before, rest) = (&text[..tilde], &text[tilde + 1..]);
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let home = match user {
            "" => self.variables.get("HOME").to_string(),
            "+" => self.variables.cwd().to_string(),
            _ => path::resolve(path::parent(self.setting.home), user),
        };
        [before, &home, rest].concat().into()
    }

    fn capture(&mut self, script: &Script) -> Text {
        self.subshell(Context { is_captured: true, ..self.context }, &mut |shell| shell.script(script, &UNKNOWN.into()))
    }

    fn variable(&mut self, name: &str, modifier: &Word) -> String {
        let value = self.variables.get(if name == "*" { "@" } else { name });
        if modifier.is_empty() {
            return value.to_string();
        }
        let modifier = self.nested(&mut |shell| shell.expand_whole(modifier).into());
        let is_set = !matches!(&*value, "" | UNKNOWN);
        let operator = modifier.strip_prefix(':').unwrap_or(&modifier);
        match operator.split_at_checked(1) {
            Some(("-", default)) if !is_set => self.expand_tilde(default).into(),
            Some(("=", default)) if !is_set => {
                let default = self.expand_tilde(default);
                self.variables.set(name, &default);
                default.into()
            }
            Some(("-" | "=" | "?" | "[", _)) => value.to_string(),
            Some(("+", alternative)) => alternative.into(),
            Some(("%" | "#", _)) if self.spend(0, trim_cost(&value, operator)) => trim(&value, operator).into(),
            Some(("/", edit))
                if value.len() <= path::MAX_LENGTH
                    && self.spend(0, value.len().saturating_mul(edit.len()))
                    && let Some(edited) = replace(&value, edit) =>
            {
                edited
            }
            // Cutting or replacing part of a plain name leaves a name.
            _ if is_set && !value.contains('/') => SOME_NAME.into(),
            _ => UNKNOWN.into(),
        }
    }

    fn expand_braces(&mut self, field: &str, args: &mut Vec<String>) {
        if !field.contains([OPEN, COMMA, CLOSE]) && self.spend(1, field.len()) {
            return args.push(field.into());
        }
        let mut pending = vec![field.to_string()];
        while let Some(text) = pending.pop()
            && self.spend(1, text.len())
        {
            // The first closing brace belongs to an innermost pair.
            let Some((start, after)) = text.split_once(CLOSE) else {
                args.push(unmark_braces(&text));
                continue;
            };
            match start.rsplit_once(OPEN) {
                Some((before, list)) if list.contains(COMMA) => {
                    let items = list.rsplit(COMMA).take_while(|_| self.spend(1, text.len()));
                    pending.extend(items.map(|item| [before, item, after].concat()));
                }
                Some((before, inside)) => pending.push([before, "{", inside, "}", after].concat()),
                None => args.push(unmark_braces(&text)),
            }
        }
    }
}

/// The work of [`trim`], in bytes copied. It matches the pattern against every start or end of the value.
fn trim_cost(value: &str, modifier: &str) -> usize {
    value.len().saturating_mul(value.len()).saturating_mul(modifier.len()) / 16
}

/// `${value%pattern}`, `${value#pattern}` and their greedy forms.
fn trim<'a>(value: &'a str, modifier: &str) -> &'a str {
    let (operator, pattern) =
        modifier.split_at(if modifier.starts_with("%%") || modifier.starts_with("##") { 2 } else { 1 });
    let mut cuts = (0..=value.len()).filter_map(|index| value.split_at_checked(index));
    let kept = match operator {
        "%" => cuts.rfind(|(_, end)| hookcell_glob::matches(pattern, end)).map(|(start, _)| start),
        "%%" => cuts.find(|(_, end)| hookcell_glob::matches(pattern, end)).map(|(start, _)| start),
        "#" => cuts.find(|(start, _)| hookcell_glob::matches(pattern, start)).map(|(_, end)| end),
        _ => cuts.rfind(|(start, _)| hookcell_glob::matches(pattern, start)).map(|(_, end)| end),
    };
    kept.unwrap_or(value)
}

/// `${value/old/new}` and `${value//old/new}`, if `old` is plain text.
fn replace(value: &str, edit: &str) -> Option<String> {
    let (count, edit) = match edit.strip_prefix('/') {
        Some(edit) => (usize::MAX, edit),
        None => (1, edit),
    };
    let (old, new) = edit.split_once('/').unwrap_or((edit, ""));
    let is_plain = !old.is_empty() && old.is_ascii() && !old.contains(['*', '?', '[', '#', '%']) && !new.contains('/');
    is_plain.then(|| value.replacen(old, new, count))
}

fn mark_braces(text: Cow<str>) -> Cow<str> {
    if !text.bytes().any(|byte| matches!(byte, b'{' | b',' | b'}')) {
        return text;
    }
    let mark = |char| match char {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        other => other,
    };
    text.chars().map(mark).collect()
}

fn unmark_braces(text: &str) -> String {
    let unmark = |char| match char {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        other => other,
    };
    text.chars().map(unmark).collect()
}
