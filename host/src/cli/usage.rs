//! For a command line that an agent has run and that is wrong.

use std::ffi::OsString;

use anyhow::anyhow;
use clap::ValueEnum;

use crate::agent::{Agent, Caller};

/// Who is calling, by arguments that do not parse as a whole.
pub fn caller_in(words: &[OsString]) -> Caller {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let flag = |name: &str| {
        let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
        words.find(|word| *word == name).and_then(|_| words.next())
    };
    Caller::expected(flag("--agent").and_then(|it| Agent::from_str(it, true).ok()), flag("--event"))
}

pub fn usage_error(command: &str, error: &clap::Error) -> anyhow::Error {
    let rendered = error.render().to_string();
    let lines = rendered.lines().map(str::trim).filter(|line| line.starts_with("error:") || line.contains("similar"));
    let cause = lines.map(|line| line.trim_start_matches("error: ").trim_start_matches("tip: ")).collect::<Vec<_>>();
    anyhow!("the hook's command line is wrong: {}. See `hookcell {command} --help`.", cause.join("; "))
}
