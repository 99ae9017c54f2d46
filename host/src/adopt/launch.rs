//! Finds the script behind a hook's command, through launchers and through wrappers that only pass the event on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::Surroundings;
use super::words::{EVENT, Scope};
use crate::author::script_language;
use crate::hook::ScriptLanguage::{self, Bash, JavaScript, Python};
use crate::hook::text;
use crate::shell_analysis::syntax::{self, Assignment, Command, Form, Pipeline, Value};
use crate::store::files;

/// Programs that run the rest of their words, with the options that change nothing in the sandbox.
const LAUNCHERS: [(&str, Option<ScriptLanguage>, &str); 11] = [
    ("exec", None, ""),
    ("env", None, "-S"),
    ("uv", None, "run --script -s --quiet -q --no-project --offline"),
    ("npx", None, "-y --yes --no-install"),
    ("bash", Some(Bash), "--"),
    ("sh", Some(Bash), "--"),
    ("python", Some(Python), "-u -B -I -E -s"),
    ("node", Some(JavaScript), "--no-warnings --experimental-strip-types"),
    ("tsx", Some(JavaScript), ""),
    ("ts-node", Some(JavaScript), ""),
    ("bun", Some(JavaScript), "run"),
];
const MAX_WRAPPERS: usize = 4;

#[derive(Debug)]
pub struct Launch {
    pub code: Code,
    pub language: ScriptLanguage,
    pub args: Vec<String>,
    pub vars: IndexMap<String, String>,
    /// The scripts that were seen through.
    pub wrappers: Vec<PathBuf>,
    /// Where it starts natively, if that is known.
    pub folder: Option<PathBuf>,
}

#[derive(Debug)]
pub enum Code {
    File(PathBuf),
    Inline(String),
}

/// The one command that some shell text comes to.
struct Handover<'a> {
    words: Vec<String>,
    vars: IndexMap<String, String>,
    scope: Scope<'a>,
}

impl Launch {
    pub fn of(line: &str, around: Surroundings) -> Result<Self> {
        let scope = Scope::new(around);
        let found = handover(line, scope.clone()).map(Self::behind).transpose()?.flatten();
        // Only shell itself keeps a `cd` before a shell script.
        let keeps_folder = |launch: &Self| launch.language != Bash || !line.trim_start().starts_with("cd ");
        let Some(mut launch) = found.filter(keeps_folder) else {
            let (args, vars, wrappers, folder) = Default::default();
            return Ok(Self { code: Code::Inline(line.into()), language: Bash, args, vars, wrappers, folder });
        };
        while let Some(inner) = launch.unwrapped(scope.clone()) {
            launch = inner;
        }
        Ok(launch)
    }

    /// `None` if the command is not that of a script.
    fn behind(Handover { words, mut vars, scope }: Handover) -> Result<Option<Self>> {
        let (mut rest, mut named) = (&words[..], None);
        while let Some((word, after)) = rest.split_first().filter(|_| named.is_none()) {
            let program =
                word.rsplit('/').next().unwrap_or(word).trim_end_matches(|c: char| c.is_numeric() || c == '.');
            if let Some((name, value)) = word.split_once('=').filter(|(name, _)| syntax::is_name(name)) {
                vars.insert(name.into(), value.into());
                rest = after;
            } else if let Some((_, language, options)) = LAUNCHERS.iter().find(|(name, ..)| *name == program) {
                named = *language;
                rest = &after[after.iter().take_while(|word| options.split(' ').any(|it| it == *word)).count()..];
            } else {
                break;
            }
        }
        let (code, language, args) = match (rest, named) {
            ([flag, line], Some(Bash)) if flag == "-c" => {
                let inner = Self::of(line, scope.around)?;
                vars.extend(inner.vars);
                return Ok(Some(Self { vars, ..inner }));
            }
            ([flag, code], Some(language))
                if matches!((flag.as_str(), language), ("-c", Python) | ("-e", JavaScript)) =>
            {
                (Code::Inline(code.clone()), language, &[][..])
            }
            ([script, args @ ..], _) if !script.starts_with('-') && script.contains(['/', '.']) => {
                let Some(path) = scope.path(script) else { bail!("each project has a {script} of its own") };
                ensure!(path.is_file(), "{} does not exist", path.display());
                let Some(language) = script_language(&path) else { return Ok(None) };
                ensure!(named.is_none_or(|it| it == language), "the name of {script} belies its language");
                (Code::File(path), language, args)
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { code, language, args: args.into(), vars, wrappers: Vec::new(), folder: scope.folder }))
    }

    /// The script that this one only hands over to. Shell scripts that lead to no other language run as they are.
    fn unwrapped(&self, mut scope: Scope) -> Option<Self> {
        let (Code::File(path), Bash, ..MAX_WRAPPERS) = (&self.code, self.language, self.wrappers.len()) else {
            return None;
        };
        scope.variables.extend(["0", "BASH_SOURCE"].map(|name| (name.into(), path.to_string_lossy().into())));
        scope.arguments = self.args.clone();
        let source = files::read_text(path).ok()??.replace("\r\n", "\n");
        let mut inner = Self::behind(handover(text::without_bom(&source), scope.clone())?).ok()??;
        inner.vars = self.vars.clone().into_iter().chain(inner.vars).collect();
        inner.wrappers = [&self.wrappers[..], std::slice::from_ref(path)].concat();
        if inner.language == Bash { inner.unwrapped(Scope::new(scope.around)) } else { Some(inner) }
    }

    /// What to call its hook.
    pub fn stem(&self) -> Option<&str> {
        let Code::File(path) = &self.code else { return None };
        Path::file_stem(path)?.to_str()
    }
}

/// `None` if the text does more than prepare for one command and give it the event.
fn handover<'a>(source: &str, mut scope: Scope<'a>) -> Option<Handover<'a>> {
    let script = syntax::parse(source).ok()?;
    let is_plain =
        |it: &Pipeline| !it.in_background && !it.is_fallback && it.commands.iter().all(|it| it.redirects.is_empty());
    let (last, preparation) = script.split_last().filter(|_| script.iter().all(is_plain))?;
    let mut vars = IndexMap::new();
    for pipeline in preparation {
        let [Command { form: Form::Simple { assignments, words }, .. }] = &pipeline.commands[..] else { return None };
        let assigned = values(assignments, &scope)?;
        scope.variables.extend(assigned.clone());
        match &scope.words(words)?.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["set", ..] => {}
            ["cd", folder] => scope.folder = Some(scope.path(folder)?),
            ["export", exported @ ..] => {
                let written =
                    exported.iter().map(|it| it.split_once('=').map(|(name, value)| (name.into(), value.into())));
                vars.extend(assigned.into_iter().chain(written.collect::<Option<Vec<_>>>()?));
                scope.variables.extend(vars.clone());
            }
            _ => return None,
        }
    }
    let (command, feeders) = last.commands.split_last()?;
    let passes_event = |feeder: &Command| {
        let words = scope.simple(feeder).unwrap_or_default();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        matches!(words[..], ["cat"] | ["cat", "-"] | ["echo", EVENT] | ["printf", "%s" | "%s\\n", EVENT])
    };
    let Form::Simple { assignments, words } = &command.form else { return None };
    vars.extend(values(assignments, &scope)?);
    let words = scope.words(words).filter(|_| feeders.iter().all(passes_event))?;
    let is_fixed = !words.iter().chain(vars.values()).any(|word| word.contains(EVENT));
    is_fixed.then_some(Handover { words, vars, scope })
}

fn values(assignments: &[Assignment], scope: &Scope) -> Option<Vec<(String, String)>> {
    let value = |assignment: &Assignment| match &assignment.value {
        Value::Scalar(word) if !assignment.appends => Some((assignment.name.clone(), scope.word(word)?)),
        _ => None,
    };
    assignments.iter().map(value).collect()
}
