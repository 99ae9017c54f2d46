//! Compiled as a part of bashkit's interpreter. `edits.toml` has the calls.

use std::path::{Path, PathBuf};

use super::Interpreter;
use crate::builtins::grep_pattern::{Dialect, translate};
use crate::fs::{FileSystem, FileType, Metadata};
use crate::parser::Word;

/// How bashkit's word parser is told of quoted text, and of one character that is not syntax.
const OPEN: char = '\u{1e}';
const CLOSE: char = '\u{1f}';
const PLAIN: char = '\0';

/// These compile a hundred times faster than Unicode's.
const ASCII_CLASSES: [(&str, &str); 3] =
    [(r"\p{Alphabetic}", "A-Za-z"), (r"\p{Lowercase}", "a-z"), (r"\p{Uppercase}", "A-Z")];

unsafe extern "Rust" {
    /// `src/main.rs` has this.
    #[link_name = "hookcell_lacks"]
    pub(crate) safe fn lacks(feature: &str);
}

pub(crate) fn regex(error: &fancy_regex::Error) {
    lacks(&format!("a regular expression in this way ({error})"));
}

/// The file that a test names. bashkit would take an empty name for the working folder.
pub(crate) fn operand(cwd: &Path, name: impl AsRef<Path>) -> PathBuf {
    if name.as_ref() == "" { "/dev/null/nothing".into() } else { crate::fs::vfs_join(cwd, name) }
}

/// One of bashkit's layers takes `lstat` for `stat`, and so would see no link.
pub(crate) async fn lstat(files: &dyn FileSystem, path: &Path) -> crate::Result<Metadata> {
    match files.read_link(path).await {
        Ok(_) => Ok(Metadata { file_type: FileType::Symlink, ..Metadata::default() }),
        Err(_) => files.stat(path).await,
    }
}

/// The pattern of `grep -P` for fancy-regex, where `\h` is a hex digit, `\<` starts a word and `[&&]` is an operator.
pub(crate) fn from_perl(perl: &str) -> String {
    let (mut pattern, mut rest) = (String::new(), perl.chars().peekable());
    let mut in_brackets = false;
    while let Some(character) = rest.next() {
        match character {
            '\\' => match rest.next() {
                Some('h') => pattern += r"[\t\p{Zs}]",
                Some('H') => pattern += r"[^\t\p{Zs}]",
                Some(plain @ ('<' | '>')) => pattern.push(plain),
                other => pattern.extend(['\\'].into_iter().chain(other)),
            },
            '[' if !in_brackets => {
                in_brackets = true;
                pattern.extend([Some('['), rest.next_if_eq(&'^'), rest.next_if_eq(&']')].into_iter().flatten());
            }
            '[' if rest.peek() == Some(&':') => {
                pattern.extend(['['].into_iter().chain(rest.by_ref().take_while(|inner| *inner != ']')).chain([']']));
            }
            '[' | '&' | '~' if in_brackets => pattern.extend(['\\', character]),
            _ => {
                in_brackets &= character != ']';
                pattern.push(character);
            }
        }
    }
    pattern
}

/// Adds a character that was quoted in the pattern of `=~`.
pub(crate) fn push_quoted(pattern: &mut String, character: char, in_brackets: bool) {
    if !in_brackets && r"$()*+.?[\^{|".contains(character) {
        pattern.push('\\');
    }
    pattern.push(character);
}

/// The pattern of `=~` for the word parser. bashkit would leave `"$pattern"` as it stands, and so never match.
pub(crate) fn mark_quotes(written: &str) -> String {
    let (mut marked, mut rest) = (String::new(), written.chars().peekable());
    let mut quote = None;
    while let Some(character) = rest.next() {
        match (character, quote) {
            _ if Some(character) == quote => {
                quote = None;
                marked.push(CLOSE);
            }
            (_, Some('\'')) => marked.extend([PLAIN, character]),
            ('\'' | '"', None) => {
                quote = Some(character);
                marked.push(OPEN);
            }
            ('\\', None) => marked.extend([OPEN, PLAIN, rest.next().unwrap_or('\\'), CLOSE]),
            ('\\', _) => marked.extend([PLAIN, rest.next_if(|next| "\"$\\`".contains(*next)).unwrap_or('\\')]),
            ('$', _) if let Some(open) = rest.next_if(|next| "({".contains(*next)) => {
                let (close, mut depth) = (if open == '(' { ')' } else { '}' }, 1);
                marked.extend(['$', open]);
                while let Some(inner) = rest.next_if(|_| depth > 0) {
                    depth += i32::from(inner == open) - i32::from(inner == close);
                    marked.push(inner);
                }
            }
            ('$', None) if rest.next_if_eq(&'\'').is_some() => {
                marked.extend([OPEN, '$', '\'']);
                marked.extend(rest.by_ref().take_while(|inner| *inner != '\'').chain(['\'', CLOSE]));
            }
            ('`', _) => lacks("a backtick in the pattern of `=~`"),
            _ => marked.push(character),
        }
    }
    marked
}

impl Interpreter {
    pub(super) async fn expand_regex(&mut self, word: &Word) -> crate::Result<String> {
        let mut pattern = String::new();
        for (part, quoted) in word.parts.iter().zip(&word.part_quoted) {
            let text = self.expand_word(&Word { parts: vec![part.clone()], quoted: true, ..Word::literal("") }).await?;
            if *quoted {
                let so_far = translate(&format!("{pattern}x"), Dialect::Extended, false, false, 0);
                let in_brackets = so_far.is_err_and(|error| error.starts_with("Unmatched ["));
                text.chars().for_each(|character| push_quoted(&mut pattern, character, in_brackets));
            } else {
                pattern += &text;
            }
        }
        Ok(pattern)
    }

    /// bashkit would read the pattern of `=~` in Rust's dialect, where `.` stops at a line's end and `{` is an error.
    pub(super) fn posix_regex(&mut self, pattern: &str, subject: &str, any_case: bool) -> Option<regex::Regex> {
        let regex = match translate(pattern, Dialect::Extended, any_case, false, 0) {
            Ok(read) if read.warnings.is_empty() => {
                let mut regex = format!("(?s{}){}", if any_case { "i" } else { "" }, read.rust);
                if subject.is_ascii() {
                    regex = ASCII_CLASSES.iter().fold(regex, |regex, (class, ascii)| regex.replace(class, ascii));
                }
                self.regex_cache.get_or_compile(&regex)
            }
            Err(error) if error.contains("collation") || error.contains("[:space:]") => None,
            // bash refuses these too.
            _ => return None,
        };
        if regex.is_none() {
            lacks(&format!("`=~` with the pattern `{pattern}`"));
        }
        regex
    }

    /// `${value#pattern}` and its kin. bashkit would copy the text at each cut, and stop after 10,000 of them.
    pub(super) fn without_match(&self, value: &str, pattern: &str, at_start: bool, longest: bool) -> String {
        let options = self.shell_pattern_opts();
        let kept = |cut| {
            let (head, tail) = value.split_at(cut);
            let (removed, kept) = if at_start { (head, tail) } else { (tail, head) };
            self.glob_match_impl(removed, pattern, options, 0).then_some(kept)
        };
        let mut cuts = (0..=value.len()).filter(|cut| value.is_char_boundary(*cut));
        if at_start == longest { cuts.rev().find_map(kept) } else { cuts.find_map(kept) }.unwrap_or(value).into()
    }
}
