use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::{self, Command};

use anyhow::Result;
use clap::Parser;

use super::manage::checked;
use super::selection::parse_grants;
use super::usage::{caller_in, usage_error};
use crate::adopt::identity::Owner;
use crate::agent::{Agent, Caller};
use crate::model::{Name, Size, Time};
use crate::serve::adopted::{self, AdoptedCall, Native, Overrides};

/// Run a native hook in the kernel's sandbox, under the standard grants: event on stdin, and its answer is the hook's
#[derive(Default, Parser)]
#[command(name = "confine", bin_name = "hookcell confine", after_help = EXAMPLES)]
pub struct Confine {
    /// Grant more, as in `network`, `write=~/notes` or `env=SLACK_WEBHOOK`
    #[arg(long, value_name = "KEY[=VALUE]")]
    grant: Vec<String>,
    /// Limit the wall time, as in 2s [default: 1h]
    #[arg(long)]
    time: Option<Time>,
    /// Limit the memory of all its processes, as in 512MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
    /// Its name in the log and in [adopted.NAME] of your config [default: its script's]
    #[arg(long, value_parser = checked::<Name>)]
    name: Option<Name>,
    /// Who is calling [default: told from the event]
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// The event to expect, for an agent that does not always name it
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  hookcell confine -- python3 .claude/hooks/guard.py < event.json
  hookcell confine --grant network --grant env=SLACK_WEBHOOK -- bash notify.sh < event.json";

/// `words` are the command line from `confine` on.
pub fn main(words: &[OsString]) -> ! {
    let arguments = match words {
        // Building the parser would cost more than confining does.
        [_, dashes, command @ ..] if dashes == "--" && !command.is_empty() => {
            Ok(Confine { command: command.into(), ..Confine::default() })
        }
        _ => Confine::try_parse_from(words),
    };
    match arguments {
        Ok(confine) => {
            adopted::answer(Caller::expected(confine.agent, confine.event.as_deref()), |call| confine.into_native(call))
        }
        Err(help) if !help.use_stderr() => process::exit(i32::from(help.print().is_err())),
        Err(usage) if io::stdin().is_terminal() => {
            let _ = usage.print();
            process::exit(1)
        }
        Err(usage) => adopted::answer(caller_in(words), |_| Err(usage_error("confine", &usage))),
    }
}

impl Confine {
    fn into_native(self, call: &AdoptedCall) -> Result<Native> {
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        let line = shlex::try_join(words.iter().map(|word| &**word))?;
        let name = match self.name {
            Some(name) => Owner::Project(call.root.clone()).complete(name),
            None => Owner::User.name_for(&line),
        };
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        let grants = if self.grant.is_empty() { None } else { Some(parse_grants(&self.grant)?) };
        let agent_folder = Agent::Claude.folder(&call.installation.folders.home);
        Ok(Native {
            command,
            line,
            name,
            agent_folder,
            overrides: Overrides { grants, time: self.time, memory: self.memory },
        })
    }
}
