//! The value of a shell word, where it follows from the few things that a wrapper does to find its script.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Surroundings;
use crate::hook::paths;
use crate::shell_analysis::syntax::{Command, Form, Part, Script, Word};

/// Stands for the event, once a wrapper has read it.
pub const EVENT: &str = "\u{FDEF}";

#[derive(Clone)]
pub struct Scope<'a> {
    pub around: Surroundings<'a>,
    pub variables: HashMap<String, String>,
    pub arguments: Vec<String>,
    /// `None` where it is each project's in turn.
    pub folder: Option<PathBuf>,
}

impl<'a> Scope<'a> {
    pub fn new(around: Surroundings<'a>) -> Self {
        let known = [("HOME", Some(around.home)), ("CLAUDE_PROJECT_DIR", around.project)];
        let variables = known.into_iter().filter_map(|(name, path)| Some((name.into(), text(path?)?))).collect();
        Self { around, variables, arguments: Vec::new(), folder: around.project.map(PathBuf::from) }
    }

    pub fn path(&self, word: &str) -> Option<PathBuf> {
        let base = if word.starts_with('/') { Path::new("/") } else { self.folder.as_ref()? };
        Some(paths::normal(&base.join(word)))
    }

    pub fn words(&self, words: &[Word]) -> Option<Vec<String>> {
        let is_all_arguments = |part: &Part| matches!(part, Part::Variable { name, .. } if name == "@");
        let expand = |word: &Word| match word.iter().any(is_all_arguments) {
            true => Some(self.arguments.clone()),
            false => Some(vec![self.word(word)?]),
        };
        Some(words.iter().map(expand).collect::<Option<Vec<_>>>()?.concat())
    }

    pub fn word(&self, word: &[Part]) -> Option<String> {
        let part = |(index, part): (usize, &Part)| match part {
            Part::Bare(text) if text.contains(['*', '?', '[', '{']) => None,
            Part::Bare(text) if index == 0 && text.starts_with("~/") => {
                Some(self.variables["HOME"].clone() + &text[1..])
            }
            Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
            Part::Variable { name, modifier, .. } => {
                let value = self.variables.get(name)?;
                match modifier.first() {
                    None => Some(value.clone()),
                    Some(Part::Bare(how)) if how.starts_with(":-") || how == "[0]" => Some(value.clone()),
                    Some(Part::Bare(how)) if how == "%/*" => text(Path::new(value).parent()?),
                    Some(_) => None,
                }
            }
            Part::Output { script, .. } => self.clone().output(script),
            Part::Process(_) | Part::Arithmetic(_) => None,
        };
        word.iter().enumerate().map(part).collect()
    }

    /// The words of a command that is only words.
    pub fn simple(&self, command: &Command) -> Option<Vec<String>> {
        match &command.form {
            Form::Simple { assignments, words } if assignments.is_empty() => self.words(words),
            _ => None,
        }
    }

    fn output(mut self, script: &Script) -> Option<String> {
        for pipeline in script {
            let [command] = &pipeline.commands[..] else { return None };
            let words = self.simple(command)?;
            let words = words.iter().map(String::as_str).filter(|word| !matches!(*word, "--" | "-f" | "-P"));
            match words.collect::<Vec<_>>()[..] {
                ["cd", folder] => self.folder = Some(self.path(folder)?),
                ["pwd"] => return text(&self.folder?),
                ["cat"] => return Some(EVENT.into()),
                ["dirname", path] => return text(Path::new(path).parent()?),
                ["readlink" | "realpath", path] => return text(&self.path(path)?.canonicalize().ok()?),
                ["git", "rev-parse", "--show-toplevel"] => {
                    return text(self.around.project?.ancestors().find(|folder| folder.join(".git").exists())?);
                }
                _ => return None,
            }
        }
        None
    }
}

fn text(path: &Path) -> Option<String> {
    path.to_str().map(String::from)
}
