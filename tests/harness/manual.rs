//! Reads the manual's pages, and types in their commands.

use std::fs;
use std::process::Command;

use super::{HOOKCELL, repository, tools};

/// Stand-ins for the reader, who agrees to each question, and for an agent that sends one event.
const PRELUDE: &str = r#"set -e
hookcell() { case $1 in add | update | adopt) "$HOOKCELL" "$@" --yes ;; *) "$HOOKCELL" "$@" ;; esac; }
claude() { hookcell run <~/event.json; }
"#;

/// The code blocks of a page that are in this language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

pub fn blocks_of(path: &str, language: &str) -> Vec<String> {
    blocks(&fs::read_to_string(repository().join(path)).unwrap(), language).map(String::from).collect()
}

/// Runs commands that must all succeed, and returns what they print.
#[track_caller]
pub fn type_in(bash: &mut Command, commands: &str) -> String {
    tools::succeed(bash.args(["-c", &format!("{PRELUDE}{commands}")]).env("HOOKCELL", HOOKCELL)).stdout
}
