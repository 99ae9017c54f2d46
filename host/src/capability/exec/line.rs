//! A shell line that needs no shell: one program's words, perhaps with redirections and a closing `|| true`.

use crate::capability::bindings::hookcell::plugin::exec::Output;

/// Commands that only a shell has.
const SHELL_ONLY: &str = "! . : [[ alias case cd command eval exec exit export for hash if read set source time trap \
    type ulimit umask unset until wait while {";

pub struct Line {
    /// Never empty.
    pub words: Vec<String>,
    stdout: Target,
    stderr: Target,
    always_succeeds: bool,
}

/// Where one of a program's streams ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Stdout,
    Stderr,
    Nowhere,
}

impl Line {
    /// `None` if it needs a shell.
    pub fn parse(text: &str) -> Option<Self> {
        let before_or_true = text.trim().strip_suffix("true").and_then(|rest| rest.trim_end().strip_suffix("||"));
        let mut line = Self {
            words: Vec::new(),
            stdout: Target::Stdout,
            stderr: Target::Stderr,
            always_succeeds: before_or_true.is_some(),
        };
        let command = line.take_redirections(before_or_true.unwrap_or(text).trim());
        line.words = shlex::split(command).filter(|_| expands_nothing(command))?;
        if let [command, option, sought] = &line.words[..]
            && command == "command"
            && option == "-v"
        {
            line.words = vec!["which".into(), sought.clone()];
        }
        let program = line.words.first()?;
        let needs_shell = program.contains('=') || SHELL_ONLY.split_whitespace().any(|word| word == program);
        (!needs_shell).then_some(line)
    }

    /// Notes the redirections that `text` ends in, and returns what comes before them.
    fn take_redirections<'a>(&mut self, text: &'a str) -> &'a str {
        let Some((before, target)) = text.rsplit_once('>') else { return text };
        let Some((command, stream @ ("" | "1" | "2"))) = before.rsplit_once([' ', '\t']) else { return text };
        if !matches!(target.trim_start_matches(' '), "/dev/null" | "&1" | "&2") {
            return text;
        }
        // A shell applies them from left to right.
        let command = self.take_redirections(command.trim_end_matches([' ', '\t']));
        let target = match target.trim_start() {
            "&1" => self.stdout,
            "&2" => self.stderr,
            _ => Target::Nowhere,
        };
        *(if stream == "2" { &mut self.stderr } else { &mut self.stdout }) = target;
        command
    }

    /// What the shell would have made of the program's output.
    pub fn redirect(&self, output: Output) -> Output {
        let status = if self.always_succeeds { 0 } else { output.status };
        let mut redirected = Output { status, stdout: Vec::new(), stderr: Vec::new() };
        for (target, bytes) in [(self.stdout, output.stdout), (self.stderr, output.stderr)] {
            match target {
                Target::Stdout => redirected.stdout.extend(bytes),
                Target::Stderr => redirected.stderr.extend(bytes),
                Target::Nowhere => {}
            }
        }
        redirected
    }
}

/// Whether a shell would do no more with `text` than split it and remove its quotes.
fn expands_nothing(text: &str) -> bool {
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = characters.next(),
            (_, '$' | '`') => return false,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '*' | '?' | '[' | '\n') => return false,
            (None, '~' | '#') if at == 0 || text[..at].ends_with([' ', '\t']) => return false,
            // Braces expand only around a list or a range, so git's `@{u}` is plain.
            (None, '{') if text[at..].split('}').next().is_some_and(|it| it.contains([',', '.'])) => return false,
            (None, _) => {}
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_plain_line_gives_what_a_shell_does() {
        for text in [
            r#"printf '<%s>' "two words"'$x'\ y "a\"\$\b" '' HEAD~1 a#b @{u}..HEAD"#,
            "printf '<%s>' 'a 2>&1' 'b || true'",
            "ls /dev/null /none 2>/dev/null",
            "ls /none 2>&1 || true",
            "ls /dev/null /none > /dev/null 2>&1",
            "ls /dev/null /none 2>&1 1>/dev/null",
            "echo a >&2",
        ] {
            let run = |words: &[String]| {
                let ran = Command::new(&words[0]).args(&words[1..]).output().unwrap();
                Output { status: ran.status.code().unwrap(), stdout: ran.stdout, stderr: ran.stderr }
            };
            let line = Line::parse(text).expect(text);
            let [ours, shells] = [line.redirect(run(&line.words)), run(&["sh", "-c", text].map(String::from))];
            assert_eq!(
                (ours.status, ours.stdout, ours.stderr),
                (shells.status, shells.stdout, shells.stderr),
                "{text}"
            );
        }
    }

    #[test]
    fn anything_more_needs_a_shell() {
        let lines = ["", "a | b", "a; b", "a\nb", "a \"$x\"", "a `b`", "a *", "a ~/x", "a #b", "a {b,c}", "a > file"];
        for text in
            lines.into_iter().chain(["X=1 a", "cd x", "a 'open", "a 3>&1", "a > f 2>&1", "a\\ 2>&1", "a ||| true"])
        {
            assert!(Line::parse(text).is_none(), "{text}");
        }
    }
}
