//! A shell line that needs no shell: one program's words, perhaps with redirections and a closing `|| true`.

use shell_analysis::syntax::{self, Part, Redirect, Stream, Word};

use crate::capability::bindings::hookcell::plugin::exec::Output;

/// Commands that only a shell has.
const SHELL_ONLY: &str = "! . : [[ alias case cd command eval exec exit export for hash if read set source time trap \
    type ulimit umask unset until wait while {";

pub struct Line {
    /// Never empty.
    pub words: Vec<String>,
    stdout: Destination,
    stderr: Destination,
    always_succeeds: bool,
}

/// Where one of a program's streams ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Destination {
    Stdout,
    Stderr,
    Nowhere,
}

impl Line {
    /// `None` if it needs a shell.
    pub fn parse(text: &str) -> Option<Self> {
        let (command, rest) = syntax::leading_command(text.trim())?;
        let always_succeeds = rest.strip_prefix("||").is_some_and(|fallback| fallback.trim_start() == "true");
        if !rest.is_empty() && !always_succeeds {
            return None;
        }
        let words = command.words.iter().map(argument).collect::<Option<_>>()?;
        let mut line = Self { words, stdout: Destination::Stdout, stderr: Destination::Stderr, always_succeeds };
        for redirect in &command.redirects {
            line.apply(redirect)?;
        }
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

    /// `None` unless the redirection sends stdout or stderr to the other, or to `/dev/null`.
    fn apply(&mut self, redirect: &Redirect) -> Option<()> {
        let (stream, target) = match redirect {
            Redirect::Duplicate { stream, to: Stream::Stdout } => (stream, self.stdout),
            Redirect::Duplicate { stream, to: Stream::Stderr } => (stream, self.stderr),
            Redirect::Write { stream, target, appends: false } if syntax::literal(target)? == "/dev/null" => {
                (stream, Destination::Nowhere)
            }
            _ => return None,
        };
        match stream {
            Stream::Stdout => self.stdout = target,
            Stream::Stderr => self.stderr = target,
            Stream::Both | Stream::Other => return None,
        }
        Some(())
    }

    /// What the shell would have made of the program's output.
    pub fn redirect(&self, output: Output) -> Output {
        let status = if self.always_succeeds { 0 } else { output.status };
        let mut redirected = Output { status, stdout: Vec::new(), stderr: Vec::new() };
        for (target, bytes) in [(self.stdout, output.stdout), (self.stderr, output.stderr)] {
            match target {
                Destination::Stdout => redirected.stdout.extend(bytes),
                Destination::Stderr => redirected.stderr.extend(bytes),
                Destination::Nowhere => {}
            }
        }
        redirected
    }
}

/// What the program gets for `word`, if a shell would do no more with it than remove its quotes.
fn argument(word: &Word) -> Option<String> {
    match word.first() {
        Some(Part::Bare(start)) if start.starts_with('~') => None,
        _ => syntax::literal(word),
    }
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
        for text in ["! a", "time a", "a &", "a;", "a $'\\t'", "a $\"b\"", "a b\\", "a \rb", "a &>/dev/null", "a <&2"] {
            assert!(Line::parse(text).is_none(), "{text}");
        }
    }
}
