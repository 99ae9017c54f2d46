//! The shell line of a settings entry, and whether it calls hookcell.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use shell_analysis::syntax;

use crate::platform::account::home_folder;
use crate::platform::installed_path;
use crate::store::{Program, files, program};

/// What an entry runs, as a shell line.
pub fn command_line(entry: &Value) -> String {
    let program = ["bash", "command", "exec"].iter().find_map(|key| entry[key].as_str()).unwrap_or_default();
    let Some(arguments) = entry["args"].as_array() else { return program.into() };
    shlex::try_join([program].into_iter().chain(arguments.iter().filter_map(Value::as_str))).unwrap_or_default()
}

/// The running binary's path, quoted for the shell. Settings get [`program_word`], which outlasts an upgrade.
pub fn program() -> Result<String> {
    quoted(&installed_path()?)
}

/// The first word of an entry's shell line. No agent lets a project set `HOME`, on which hookcell's folders depend too.
/// Every shell takes `~`, whereas Gemini CLI would fill in `$HOME` as text, before any shell has seen the quotes.
pub fn program_word(program: &Program) -> Result<String> {
    match &program.in_home {
        Some(rest) => Ok(format!("~/{}", quoted(rest)?)),
        None => quoted(&program.path),
    }
}

/// The first word of `line` as [`program_word`] writes it, and the file that it names. `None` unless it is a full path.
pub(super) fn program_in(line: &str) -> Option<(String, PathBuf)> {
    let word = words_of(line).into_iter().next()?;
    // A `~` in quotes is a folder in the project.
    match word.strip_prefix("~/").filter(|rest| line.starts_with("~/") && !rest.starts_with('/')) {
        Some(rest) => Some((format!("~/{}", quoted(rest.as_ref()).ok()?), home_folder()?.join(rest))),
        None if word.starts_with('/') => Some((quoted(word.as_ref()).ok()?, word.into())),
        None => None,
    }
}

fn quoted(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(path.to_str().context("hookcell's own path is not UTF-8; move it")?)?.into())
}

/// Whether a command runs the configured hooks, from this binary or an earlier one. One that names its own plugins
/// or redirects a stream is the user's.
pub fn is_ours(command: &str) -> bool {
    let is_our_flag =
        |pair: &[String]| matches!(pair, [flag, _] if ["--event", "--agent", "--scope"].contains(&flag.as_str()));
    arguments_of("run", command).is_some_and(|arguments| arguments.chunks(2).all(is_our_flag))
        && syntax::leading_command(command).is_some_and(|(command, _)| command.redirects.is_empty())
}

/// What follows `hookcell SUBCOMMAND` in a shell line that runs that and nothing else.
pub fn arguments_of(subcommand: &str, command: &str) -> Option<Vec<String>> {
    let words = words_of(command);
    let [program, given, arguments @ ..] = &words[..] else { return None };
    let is_renamed = || program_in(command).is_some_and(|(_, path)| installed_path().is_ok_and(|ours| ours == path));
    (given == subcommand && (has_our_name(program) || is_renamed())).then(|| arguments.to_vec())
}

/// Whether a program is called `hookcell`, or that with a version, as the file behind a link may be.
fn has_our_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let Some(rest) = name.strip_prefix(program::NAME) else { return false };
    let version = rest.strip_prefix("-v").or(rest.strip_prefix('-'));
    rest.is_empty() || version.is_some_and(|it| it.contains('.') && it.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

/// The words of a line that is exactly one command, and none for any other line. Variables stay as they are written.
pub fn words_of(line: &str) -> Vec<String> {
    syntax::words_of_one_command(line).unwrap_or_default()
}

/// Whether a shell line starts this binary, by its path or as plain `hookcell`, and not another file of that name.
pub fn starts_this_program(line: &str) -> bool {
    match program_in(line) {
        Some((_, path)) => is_this_program(&path),
        None => words_of(line).first().is_some_and(|word| word == program::NAME),
    }
}

/// Whether `program` is, or leads to, the file that this process was started from.
pub fn is_this_program(program: &Path) -> bool {
    installed_path().is_ok_and(|ours| ours == program || files::is_same_file(&ours, program))
}
