//! Patches in a shell command. Codex puts `apply_patch` on the shell's path, where it edits files unannounced.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use shell_analysis::path::{MAX_LENGTH, file_name};
use shell_analysis::syntax::{self, Command, Form, Part, Redirect, Script, Value, Word};

use super::calls::add_changes;
use super::format::{BEGIN, END, parse};
use crate::agent::draft::{Draft, absolute};

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
/// How many shells within shells, as in `bash -c '…'`, are followed.
const MAX_SHELLS: usize = 4;
const ADVICE: &str = "use the apply_patch tool, or `apply_patch <<'EOF'` with the patch in the same command";

/// Adds a Bash call, and then the calls for each patch that it applies.
pub fn add_from_command(draft: &mut Draft) -> Result<()> {
    draft.add_own()?;
    let command = draft.input.text("command").unwrap_or_default();
    if !mentions_program(&command) {
        return Ok(());
    }
    let mut search = Search { folder: Folder::Start, has_fallback: false, shells: 0, patches: 0, runs: 0, draft };
    search.source(&command, Position::TopLevel)?;
    ensure!(search.runs <= search.patches, "the patch cannot be judged, since it is not in the command; {ADVICE}");
    Ok(())
}

fn mentions_program(text: &str) -> bool {
    PROGRAMS.iter().any(|program| text.contains(program))
}

/// Goes through a command in order, and adds the calls for each patch that any of its texts holds.
struct Search<'a> {
    draft: &'a mut Draft,
    folder: Folder,
    /// There has been a `||`, after which an earlier `cd` may have failed or been skipped.
    has_fallback: bool,
    shells: usize,
    patches: usize,
    /// How often the command runs `apply_patch`.
    runs: usize,
}

enum Folder {
    Start,
    ChangedTo(PathBuf),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    TopLevel,
    /// In a subshell, pipe, branch or loop, so a `cd` here may not hold where the patch is applied.
    Nested,
}

/// Who reads a word's text.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Shell,
    Other,
}

impl Search<'_> {
    fn source(&mut self, source: &str, position: Position) -> Result<()> {
        match syntax::parse(source) {
            Ok(script) if self.shells <= MAX_SHELLS => self.script(&script, position),
            _ => bail!("the patch cannot be judged, since the command is invalid or nests too deeply; {ADVICE}"),
        }
    }

    fn script(&mut self, script: &Script, position: Position) -> Result<()> {
        for pipeline in script {
            self.has_fallback |= pipeline.is_fallback;
            let forks = pipeline.commands.len() > 1 || pipeline.in_background;
            for command in &pipeline.commands {
                self.command(command, if forks { Position::Nested } else { position })?;
            }
        }
        Ok(())
    }

    fn command(&mut self, command: &Command, position: Position) -> Result<()> {
        let reader = match &command.form {
            Form::Simple { words, .. } if words.iter().any(names_shell) => Reader::Shell,
            _ => Reader::Other,
        };
        for redirect in &command.redirects {
            match redirect {
                Redirect::Read(file) | Redirect::Write { target: file, .. } => self.word(file, Reader::Other)?,
                Redirect::Text(text) => self.words(text.get(), reader)?,
                Redirect::Duplicate { .. } => {}
            }
        }
        match &command.form {
            Form::Simple { assignments, words } => {
                for assignment in assignments {
                    match &assignment.value {
                        Value::Scalar(word) => self.word(word, Reader::Other)?,
                        Value::Array(items) => self.words(items, Reader::Other)?,
                    }
                }
                self.words(words, reader)?;
                self.note_program(words, position);
                Ok(())
            }
            Form::Group(script) | Form::Subshell(script) => self.script(script, Position::Nested),
            Form::For { items, body, .. } => {
                self.words(items, Reader::Other)?;
                self.script(body, Position::Nested)
            }
            Form::Function { body, .. } => self.command(body, Position::Nested),
            Form::Expansion(words) => self.words(words, Reader::Other),
        }
    }

    /// Counts a run of `apply_patch`, or follows a `cd`.
    fn note_program(&mut self, words: &[Word], position: Position) {
        let is_prefix = |word: &&Word| match word.first() {
            Some(Part::Bare(text)) => text.contains('=') || ["env", "command", "exec"].contains(&text.as_str()),
            _ => false,
        };
        let [program, arguments @ ..] = &words[words.iter().take_while(is_prefix).count()..] else { return };
        match program_name(program) {
            name if PROGRAMS.contains(&name) => self.runs += 1,
            "cd" | "pushd" | "popd" => {
                self.folder = match self.folder_after_cd(arguments) {
                    Some(folder) if position == Position::TopLevel => Folder::ChangedTo(folder),
                    _ => Folder::Unknown,
                }
            }
            _ => {}
        }
    }

    fn folder_after_cd(&self, arguments: &[Word]) -> Option<PathBuf> {
        let [target] = arguments else { return None };
        let target = syntax::literal(target)?;
        let folder = self.known_folder()?;
        if target.starts_with('-') || folder.as_os_str().len() > MAX_LENGTH {
            return None;
        }
        Some(absolute(&target, &folder).into())
    }

    fn known_folder(&self) -> Option<PathBuf> {
        match &self.folder {
            Folder::Start => Some(self.draft.cwd()),
            Folder::ChangedTo(folder) if !self.has_fallback => Some(folder.clone()),
            _ => None,
        }
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w Word>, reader: Reader) -> Result<()> {
        words.into_iter().try_for_each(|word| self.word(word, reader))
    }

    fn word(&mut self, word: &Word, reader: Reader) -> Result<()> {
        if let Some(text) = syntax::literal(word) {
            return self.text(&text, reader);
        }
        // The shell changes some of this word, so a patch must lie whole within one quoted part.
        for part in word {
            match part {
                Part::Quoted(text) if !ends_within_patch(text) => self.text(text, reader)?,
                Part::Quoted(text) | Part::Bare(text) | Part::Approximate(text) => ensure!(
                    !text.contains(BEGIN),
                    "the patch cannot be judged, since the shell would change it; {ADVICE}"
                ),
                Part::Output { script, .. } | Part::Process(script) => self.script(script, Position::Nested)?,
                Part::Variable { modifier: inner, .. } | Part::Arithmetic(inner) => self.word(inner, Reader::Other)?,
            }
        }
        Ok(())
    }

    fn text(&mut self, mut text: &str, reader: Reader) -> Result<()> {
        let before_patch = text.split(BEGIN).next().unwrap_or_default();
        if reader == Reader::Shell && mentions_program(before_patch) && before_patch.contains(char::is_whitespace) {
            self.shells += 1;
            self.source(text, Position::Nested)?;
            self.shells -= 1;
            return Ok(());
        }
        while let Some(start) = text.find(BEGIN) {
            let (changes, after) = parse(&text[start..])?;
            let Some(folder) = self.known_folder() else {
                bail!("the patch cannot be judged, since its folder is not plain to see; {ADVICE}");
            };
            add_changes(self.draft, &changes, &folder)?;
            self.patches += 1;
            text = after;
        }
        Ok(())
    }
}

fn ends_within_patch(text: &str) -> bool {
    text.rfind(BEGIN).is_some_and(|start| !text[start..].contains(END))
}

fn names_shell(word: &Word) -> bool {
    matches!(program_name(word), "sh" | "bash" | "dash" | "zsh" | "eval")
}

/// The last name in a program's path, whatever its folder is made of. It is empty if the shell would fill it in.
fn program_name(word: &Word) -> &str {
    match word.last() {
        Some(Part::Bare(text) | Part::Quoted(text)) => file_name(text),
        _ => "",
    }
}
