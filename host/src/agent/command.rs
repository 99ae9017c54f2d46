//! The shell line of a settings entry, and whether it calls hookcell.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use shell_analysis::syntax;

use crate::platform::installed_path;
use crate::store::files;

/// What an entry runs, as a shell line.
pub fn command_line(entry: &Value) -> String {
    let program = ["bash", "command", "exec"].iter().find_map(|key| entry[key].as_str()).unwrap_or_default();
    let Some(arguments) = entry["args"].as_array() else { return program.into() };
    shlex::try_join([program].into_iter().chain(arguments.iter().filter_map(Value::as_str))).unwrap_or_default()
}

/// This binary's path, quoted for the shell.
pub fn program() -> Result<String> {
    let path = installed_path()?;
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
    let is_hookcell =
        || Path::new(program).ends_with("hookcell") || installed_path().is_ok_and(|ours| ours == *program);
    (given == subcommand && is_hookcell()).then(|| arguments.to_vec())
}

/// The words of a line that is exactly one command, and none for any other line. Variables stay as they are written.
pub fn words_of(line: &str) -> Vec<String> {
    syntax::words_of_one_command(line).unwrap_or_default()
}

/// Whether a shell line starts this binary, by its path or as plain `hookcell`, and not another file of that name.
pub fn starts_this_program(line: &str) -> bool {
    words_of(line)
        .first()
        .is_some_and(|program| program == "hookcell" || program.starts_with('/') && is_this_program(program.as_ref()))
}

/// Whether `program` is, or leads to, the file that this process was started from.
pub fn is_this_program(program: &Path) -> bool {
    installed_path().is_ok_and(|ours| ours == program || files::real_path(&ours) == files::real_path(program))
}
