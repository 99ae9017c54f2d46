//! Finds out from a hook's shell line, without running it, whether its program or script is gone.

use std::path::Path;
use std::{env, fs};

use crate::agent::{arguments_of, words_of};
use crate::store::{BaseFolders, files};

/// Programs whose first argument is a script, unless it is an option.
const INTERPRETERS: [&str; 9] = ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "php"];
/// What a shell runs without a file.
const BUILT_IN: [&str; 12] =
    [":", ".", "[[", "cd", "command", "eval", "exec", "exit", "export", "set", "source", "time"];
const PROJECT_VARIABLES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "DEVIN_PROJECT_DIR"];

/// What is missing, as it is written. `None` also where only running the line would tell.
/// `plugin` is the folder of the agent's plugin that has the hook.
pub fn missing(line: &str, bases: BaseFolders, plugin: Option<&Path>) -> Option<String> {
    let words = match arguments_of("confine", line) {
        Some(arguments) => arguments.into_iter().skip_while(|word| word != "--").skip(1).collect(),
        None => words_of(line),
    };
    if let [_shell, flag, inner] = &words[..]
        && flag == "-c"
    {
        return missing(inner, bases, plugin);
    }
    let written = words.first()?;
    let program = expand(written, bases, plugin).filter(|it| !BUILT_IN.contains(&it.as_str()))?;
    let is_found = if program.contains('/') { bases.root.join(&program).exists() } else { is_on_path(&program) };
    if !is_found {
        return Some(written.clone());
    }
    let is_interpreter = INTERPRETERS.iter().any(|name| Path::new(&program).ends_with(name));
    let script = words.get(1).filter(|word| is_interpreter && !word.starts_with('-'))?;
    fs::metadata(bases.root.join(expand(script, bases, plugin)?)).is_err().then(|| script.clone())
}

/// Fills in the folders that a hook's line commonly starts from. `None` if the shell would make more of the word.
pub fn expand(word: &str, bases: BaseFolders, plugin: Option<&Path>) -> Option<String> {
    let mut folders = vec![("HOME", bases.home)];
    folders.extend(PROJECT_VARIABLES.map(|name| (name, bases.root)));
    folders.extend(plugin.map(|folder| ("CLAUDE_PLUGIN_ROOT", folder)));
    let is_plain = |text: &str| !text.contains(['$', '*', '?', '=', '{', '~']);
    let (first, rest) = word.split_once('/').unwrap_or((word, ""));
    let variable = if first == "~" { Some("HOME") } else { first.strip_prefix('$') };
    let Some(variable) = variable else { return is_plain(word).then(|| word.into()) };
    let (_, folder) = folders.into_iter().find(|(name, _)| *name == variable.trim_matches(['{', '}']))?;
    is_plain(rest).then(|| format!("{}/{rest}", folder.display()))
}

fn is_on_path(name: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| files::is_program(&folder.join(name)))
}
