//! The commands: each parses its arguments, calls the other modules and prints.

mod adopt;
mod allow;
mod build;
mod completions;
mod confine;
mod describe;
mod doctor;
mod explain;
mod install;
mod log;
mod manage;
mod new;
mod prefix;
mod prompt;
mod report;
mod run;
mod selection;
mod terminal;
mod test;
mod trust;
mod usage;
mod warnings;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

use crate::sandbox::compile;

/// Runs a coding agent's hooks as sandboxed WebAssembly plugins.
#[derive(Parser)]
#[command(name = "hookcell", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  hookcell install                             Guard Claude Code from now on
  hookcell explain --bash 'git reset --hard'   See what the hooks make of a command";

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Explain(explain::Explain),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Add(Box<manage::add::Add>),
    Remove(manage::remove::Remove),
    Update(manage::update::Update),
    List(manage::list::List),
    Inspect(manage::inspect::Inspect),
    Push(manage::push::Push),
    Stage(manage::stage::Stage),
    Trust(trust::Trust),
    New(new::New),
    Adopt(adopt::Adopt),
    Confine(confine::Confine),
    Allow(allow::Allow),
    Build(build::Build),
    Test(test::Test),
    Log(log::ShowLog),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
    #[command(name = compile::COMMAND, hide = true)]
    Compile {
        seconds: u64,
    },
}

pub fn main() -> ExitCode {
    // What an agent starts answers even its own usage errors in the agent's terms, and pays for no other command.
    let mut words = env::args_os();
    let (program, words) = (PathBuf::from(words.next().unwrap_or_default()), words.collect::<Vec<_>>());
    if program.ends_with(crate::adopt::prefix::PROGRAM) {
        prefix::main(&program, &words);
    }
    match words.first().and_then(|command| command.to_str()) {
        Some("run") => run::main(&words),
        Some("confine") => confine::main(&words),
        _ => {}
    }
    // To an agent exit code 2 means "block", so no other command gives it, as clap would.
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    execute(command).and_then(|code| terminal::ensure_all_printed().map(|()| code)).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::FAILURE
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(_) | Command::Confine(_) => bail!("`run` and `confine` must be the first word"),
        Command::Allow(allow) => allow.execute()?,
        Command::Explain(explain) => explain.execute()?,
        Command::Install(install) => install.execute()?,
        Command::Uninstall(uninstall) => uninstall.execute()?,
        Command::Add(add) => add.execute()?,
        Command::Remove(remove) => remove.execute()?,
        Command::Update(update) => update.execute()?,
        Command::List(list) => list.execute()?,
        Command::Inspect(inspect) => inspect.execute()?,
        Command::Push(push) => push.execute()?,
        Command::Stage(stage) => stage.execute()?,
        Command::Trust(trust) => trust.execute()?,
        Command::New(new) => new.execute()?,
        Command::Adopt(adopt) => adopt.execute()?,
        Command::Build(build) => build.execute()?,
        Command::Test(test) => return test.execute(),
        Command::Log(log) => log.execute()?,
        Command::Doctor(doctor) => return doctor.execute(),
        Command::Completions(completions) => completions.execute(Cli::command()),
        Command::Compile { seconds } => compile::serve(Duration::from_secs(seconds))?,
    }
    Ok(ExitCode::SUCCESS)
}
