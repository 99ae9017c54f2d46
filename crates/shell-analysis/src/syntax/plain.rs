//! For callers that run or compare a command, and so need its words exactly or not at all.

use super::cursor::Parser;
use super::tree::{Part, Redirect, Word};

/// Words and redirections. An assignment or a keyword is just a word here.
pub struct SimpleCommand {
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

/// The simple command that `line` starts with, and the rest of the line from the operator or comment that ends it.
///
/// A redirection with no blank before it also ends the command.
pub fn leading_command(line: &str) -> Option<(SimpleCommand, &str)> {
    let mut parser = Parser::new(line);
    let mut command = SimpleCommand { words: Vec::new(), redirects: Vec::new() };
    skip_spaces(&mut parser);
    while !parser.rest.starts_with(['#', '\r']) {
        if let Some(redirect) = parser.redirect().ok()? {
            command.redirects.push(redirect);
        } else if let Some(word) = parser.word().ok()? {
            command.words.push(word);
        }
        if !skip_spaces(&mut parser) {
            break;
        }
    }
    Some((command, parser.rest))
}

/// Whether there were any. Unlike [`Parser::skip_blanks`] this leaves comments and carriage returns.
fn skip_spaces(parser: &mut Parser) -> bool {
    let before = parser.rest.len();
    while parser.eat(" ") || parser.eat("\t") || parser.eat("\\\n") {}
    parser.rest.len() < before
}

/// The words of a line that is exactly one simple command, so that a shell would run nothing else for it.
///
/// Quotes are removed. Variables, `~` and globs stay as they are written. Redirections and a comment are left out.
pub fn words_of_one_command(line: &str) -> Option<Vec<String>> {
    let (command, rest) = leading_command(line.trim_end())?;
    let is_comment = rest.starts_with('#') && !rest.contains('\n');
    let runs_nothing = |redirect: &Redirect| match redirect {
        Redirect::Read(file) | Redirect::Write { target: file, .. } => unexpanded(file).is_some(),
        Redirect::Duplicate { .. } => true,
        Redirect::Text(_) => false,
    };
    if !(rest.is_empty() || is_comment) || command.words.is_empty() || !command.redirects.iter().all(runs_nothing) {
        return None;
    }
    command.words.iter().map(|word| unexpanded(word)).collect()
}

/// The word without its quotes, if all that a shell would fill in is variables.
fn unexpanded(word: &[Part]) -> Option<String> {
    let mut text = String::new();
    for part in word {
        match part {
            Part::Bare(piece) | Part::Quoted(piece) => text.push_str(piece),
            Part::Variable { name, braced: false, .. } => text.extend(["$", name]),
            Part::Variable { name, modifier, .. } => text.extend(["${", name, &unexpanded(modifier)?, "}"]),
            Part::Approximate(_) | Part::Output { .. } | Part::Process(_) | Part::Arithmetic(_) => return None,
        }
    }
    Some(text)
}

/// The word without its quotes, if a shell would change nothing else in it but a leading `~`.
pub fn literal(word: &[Part]) -> Option<String> {
    let mut text = String::new();
    let mut open_braces = Vec::new();
    for part in word {
        match part {
            Part::Bare(piece) if !piece.bytes().any(hookcell_glob::is_wildcard) => {
                open_braces.extend(piece.match_indices('{').map(|(at, _)| text.len() + at));
                text.push_str(piece);
            }
            Part::Quoted(piece) => text.push_str(piece),
            _ => return None,
        }
    }
    // Braces expand only around a list or a range, so git's `@{u}` is literal.
    let mut searched = 0;
    for open in open_braces {
        if open >= searched {
            searched = text[open..].find('}').map_or(text.len(), |length| open + length);
            if text[open..searched].contains([',', '.']) {
                return None;
            }
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_command_gives_its_words_with_variables_as_written() {
        let line = r#" "$HOME"/bin/a 'b; c' ${D:-"e f"} \| ~/g* 2>/dev/null # h; i"#;
        assert_eq!(words_of_one_command(line).unwrap(), ["$HOME/bin/a", "b; c", "${D:-e f}", "|", "~/g*"]);
    }

    #[test]
    fn a_line_that_may_run_more_gives_none() {
        for line in [
            "",
            "a; b",
            "a &",
            "a | b",
            "a\nb",
            "a #\nb",
            "(a)",
            "a $(b)",
            "a \"`b`\"",
            "a ${x:-$(b)}",
            "a > $(b)",
            "a <(b)",
            "a $'b'",
            "a <<< $(b)",
            "a 'open",
        ] {
            assert_eq!(words_of_one_command(line), None, "{line}");
        }
    }
}
