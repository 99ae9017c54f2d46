use std::ffi::OsString;
use std::{env, process};

use clap::Parser;

use super::report;
use super::selection::Flags;
use super::usage::{caller_in, usage_error};
use crate::agent::{Agent, Caller, SettingsScope};
use crate::engine::{Judgements, background};
use crate::serve::hooks::{self, EntryAuthor, Request};

/// Judge the event on stdin and answer the agent: this is the hook command
#[derive(Default, Parser)]
#[command(name = "run", bin_name = "hookcell run", after_help = EXAMPLES)]
pub struct Run {
    /// Run these files or `builtin:NAME`s, and any managed hooks, in place of the configured ones
    #[arg(value_name = "PLUGIN")]
    plugins: Vec<String>,
    #[command(flatten)]
    flags: Flags,
    /// The event to expect, so that even an unreadable one gets the right answer
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Who is calling [default: told from the event]
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// Which of the agent's settings files has this entry. It steps aside for ours in a higher one
    #[arg(long, value_enum, requires = "agent")]
    scope: Option<SettingsScope>,
    #[arg(long = background::FLAG, hide = true)]
    background: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell run < event.json
  hookcell run ./lint.wasm --grant read=. --grant powers=context --time 20s < event.json";

/// `words` are the command line from `run` on.
pub fn main(words: &[OsString]) -> ! {
    match parse_arguments(words) {
        Ok(run) if run.background => hooks::run_in_background(&run.flags.selection(&run.plugins)),
        Ok(run) => hooks::answer(Caller::expected(run.agent, run.event.as_deref()), Ok(run.request(words))),
        Err(help) if !help.use_stderr() => process::exit(i32::from(help.print().is_err())),
        Err(error) => hooks::answer(caller_in(words), Err(usage_error("run", &error))),
    }
}

/// The line that `install` registers is taken as it is: building the parser would add a twentieth to the call.
fn parse_arguments(words: &[OsString]) -> Result<Run, clap::Error> {
    match words.iter().map(|word| word.to_str()).collect::<Vec<_>>()[1..] {
        [] => Ok(Run::default()),
        [Some("--event"), Some(name)] if !name.starts_with('-') => {
            Ok(Run { event: Some(name.into()), ..Run::default() })
        }
        _ => Run::try_parse_from(words),
    }
}

impl Run {
    fn request<'a>(&self, words: &'a [OsString]) -> Request<'a> {
        let author =
            if self.looks_written_by_install() { EntryAuthor::Install(self.scope) } else { EntryAuthor::Person };
        let is_debugging = env::var_os("HOOK_DEBUG").is_some_and(|value| value == "1");
        Request {
            words,
            selection: self.flags.selection(&self.plugins),
            author,
            report: is_debugging.then_some(plain_report),
        }
    }

    /// The entries that `install` writes name no plugin, and give both `--agent` and `--scope` or neither.
    fn looks_written_by_install(&self) -> bool {
        self.plugins.is_empty() && self.agent.is_some() == self.scope.is_some()
    }
}

fn plain_report(judgements: &Judgements) -> String {
    anstream::adapter::strip_str(&report::text(judgements)).to_string()
}
