//! Turns words into arguments: `~`, variables, substitutions, braces and splitting. Patterns stay as they are.

use std::borrow::Cow;

use super::{Context, Shell, scratch};
use crate::path;
use crate::syntax::{Part, Script, Word};
use crate::text::{SOME_NAME, UNKNOWN, glob_matches, has_stand_in};

// Noncharacters that mark, in a word being expanded, what was not quoted.
/// Separates arguments, and the items of an array.
pub const BREAK: &str = "\u{FDE0}";
const OPEN: char = '\u{FDE1}';
const COMMA: char = '\u{FDE2}';
const CLOSE: char = '\u{FDE3}';

impl Shell<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Vec<String> {
        let mut args = Vec::new();
        for word in words {
            let text = self.expand(word, true);
            let keeps_empty = matches!(word.first(), Some(Part::Quoted(_))) && text.is_empty();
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
            let split = |value: String, quoted: bool| match splits && !quoted {
                true => value.split_ascii_whitespace().collect::<Vec<_>>().join(BREAK).into(),
                false => value.into(),
            };
            let value: Cow<str> = match part {
                Part::Bare(bare) => {
                    let bare = if index == 0 { self.expand_tilde(bare) } else { bare.into() };
                    if splits { mark_braces(bare) } else { bare }
                }
                Part::Quoted(quoted) => quoted.into(),
                Part::Variable { name, modifier, quoted } => {
                    let value = self.variable(name, modifier);
                    let folder = scratch::folder(name, modifier, &value, &word[index + 1..]);
                    split(folder.map_or(value, String::from), *quoted)
                }
                Part::Output { script, quoted } => split(self.capture(script).trim_end_matches('\n').into(), *quoted),
                Part::Process(script) => {
                    let (output, file) = (self.capture(script), format!("/dev/fd/{}", self.files.len() + 63));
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

    fn capture(&mut self, script: &Script) -> super::Text {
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
            Some(("%" | "#", _))
                if self.spend(0, value.len().saturating_mul(value.len()).saturating_mul(operator.len()) / 16) =>
            {
                trim(&value, operator).into()
            }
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
            let innermost = text.split_once(CLOSE).map(|(before, after)| (before.rsplit_once(OPEN), after));
            match innermost {
                Some((Some((before, list)), after)) if list.contains(COMMA) => {
                    let items = list.rsplit(COMMA).take_while(|_| self.spend(1, text.len()));
                    pending.extend(items.map(|item| [before, item, after].concat()));
                }
                Some((Some((before, inside)), after)) => pending.push([before, "{", inside, "}", after].concat()),
                _ => args.push(unmark_braces(&text)),
            }
        }
    }
}

/// `${value%pattern}`, `${value#pattern}` and their greedy forms.
fn trim<'a>(value: &'a str, modifier: &str) -> &'a str {
    let (operator, pattern) =
        modifier.split_at(if modifier.starts_with("%%") || modifier.starts_with("##") { 2 } else { 1 });
    let mut cuts = (0..=value.len()).filter_map(|index| value.split_at_checked(index));
    let kept = match operator {
        "%" => cuts.rfind(|(_, end)| glob_matches(pattern, end)).map(|(start, _)| start),
        "%%" => cuts.find(|(_, end)| glob_matches(pattern, end)).map(|(start, _)| start),
        "#" => cuts.find(|(start, _)| glob_matches(pattern, start)).map(|(_, end)| end),
        _ => cuts.rfind(|(start, _)| glob_matches(pattern, start)).map(|(_, end)| end),
    };
    kept.unwrap_or(value)
}

/// `${value/old/new}` and `${value//old/new}`, if `old` is plain text.
fn replace(value: &str, edit: &str) -> Option<String> {
    let (count, edit) = edit.strip_prefix('/').map_or((1, edit), |edit| (usize::MAX, edit));
    let (old, new) = edit.split_once('/').unwrap_or((edit, ""));
    let is_plain = !old.is_empty() && old.is_ascii() && !old.contains(['*', '?', '[', '#', '%']) && !new.contains('/');
    is_plain.then(|| value.replacen(old, new, count))
}

const BRACES: [(char, char); 3] = [('{', OPEN), (',', COMMA), ('}', CLOSE)];

fn mark_braces(text: Cow<str>) -> Cow<str> {
    if !text.bytes().any(|byte| matches!(byte, b'{' | b',' | b'}')) {
        return text;
    }
    text.chars().map(|char| BRACES.iter().find(|pair| pair.0 == char).map_or(char, |pair| pair.1)).collect()
}

fn unmark_braces(text: &str) -> String {
    text.chars().map(|char| BRACES.iter().find(|pair| pair.1 == char).map_or(char, |pair| pair.0)).collect()
}
