//! Claude Code's shell prefix: it confines a hook, and steps out of the way of everything else.
//!
//! What a command is follows only from how the agent started it, which a hook's author cannot choose.

use std::env;
use std::ffi::OsString;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command};

use anyhow::Result;
use serde_json::Value;

use super::confine::{Call, Confine, Native};
use super::{run, terminal};
use crate::adopt::identity::Owner;
use crate::adopt::prefix::{self, Setup};
use crate::agent::{self, Agent, Caller};
use crate::platform::peek;

/// Comes before the command where the user's earlier prefix has run already. The agent only ever gives one argument.
const AFTER_EARLIER: &str = "--hook";
const SHELL: &str = "/bin/sh";

/// What the agent wants run.
enum Started {
    BashTool,
    /// An entry that `install` wrote, by its words from `run` on.
    OwnEntry(Vec<OsString>),
    /// An MCP server or the status line.
    OtherClient,
    Hook,
}

pub fn main(link: &Path, words: &[OsString]) -> ! {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    // Without its setup the prefix must still run the user's commands, and confine their hooks.
    let setup = Setup::beside(link)
        .unwrap_or_else(|_| Setup { agent_folder: env::home_dir().unwrap_or_default().join(".claude"), earlier: None });
    match &words[..] {
        [flag, line] if flag == AFTER_EARLIER => start(own_entry(line).unwrap_or(Started::Hook), line, &setup),
        [line] => match &setup.earlier {
            Some(earlier) => start_through(earlier, classify(line), line, link),
            None => start(classify(line), line, &setup),
        },
        _ => {
            terminal::error(&anyhow::anyhow!("this link is Claude Code's shell prefix, and takes one command"));
            process::exit(1)
        }
    }
}

fn classify(line: &str) -> Started {
    if is_bash_tool() {
        Started::BashTool
    } else if let Some(own_entry) = own_entry(line) {
        own_entry
    } else if is_other_client() {
        Started::OtherClient
    } else {
        Started::Hook
    }
}

fn start(started: Started, line: &str, setup: &Setup) -> ! {
    match started {
        Started::BashTool => become_program(tool_shell(line)),
        Started::OwnEntry(words) => run::main(&words),
        Started::OtherClient => become_program(shell(line)),
        Started::Hook => confine(line, setup),
    }
}

/// Hands the line to the user's earlier prefix. A hook's line comes back to `link`, so no shell sees it unconfined.
fn start_through(earlier: &str, started: Started, line: &str, link: &Path) -> ! {
    let line = match started {
        Started::BashTool | Started::OtherClient => line.into(),
        Started::OwnEntry(_) | Started::Hook => {
            format!("{} {AFTER_EARLIER} {}", prefix::quoted(&link.to_string_lossy()), prefix::quoted(line))
        }
    };
    become_program(shell(&prefix::line_through(earlier, &line)))
}

/// The agent sets this variable for every hook. The Bash tool has it only by inheritance, and alone prints to a file.
fn is_bash_tool() -> bool {
    env::var_os("CLAUDE_PROJECT_DIR").is_none() || peek::is_from_socket_to_file()
}

/// Whether stdin starts with a whole message that is no hook's event: an MCP request, or the status line's input.
fn is_other_client() -> bool {
    let arrived = peek::stdin_so_far().unwrap_or_default();
    match serde_json::Deserializer::from_slice(&arrived).into_iter().next() {
        Some(Ok(Value::Object(message))) => message.get("hook_event_name").is_none_or(|name| name == "Status"),
        _ => false,
    }
}

fn own_entry(line: &str) -> Option<Started> {
    if !agent::is_ours(line) || !agent::starts_this_program(line) {
        return None;
    }
    Some(Started::OwnEntry(shlex::Shlex::new(line).skip(1).map(Into::into).collect()))
}

fn confine(line: &str, setup: &Setup) -> ! {
    Call::answer(Caller::expected(Some(Agent::Claude), None), |call| {
        let owner = Owner::of_started(line, call.event(), &setup.agent_folder, &call.whereabouts.start, &call.root);
        let calls_confine = agent::arguments_of("confine", line).is_some();
        if owner == Owner::User && (calls_confine || agent::arguments_of("run", line).is_some()) {
            // The user's own call of hookcell has its own sandbox, and the kernel does not nest two.
            hand_over(line, &call.payload)?;
        }
        // Anyone else's runs without `hookcell confine`, and so without the grants that it gives itself.
        let line = match line.split_once(" -- ") {
            Some((_, inner)) if calls_confine => inner,
            _ => line,
        };
        let (name, agent_folder) = (owner.name_for(line), setup.agent_folder.clone());
        Ok(Native { command: shell(line), line: line.into(), name, agent_folder, flags: Confine::default() })
    })
}

/// Becomes the shell that runs `line`, with the event that has been read on its stdin again.
fn hand_over(line: &str, payload: &[u8]) -> Result<()> {
    // A project can set `PATH`, so a plain `hookcell` is not looked up there.
    let line = match line.trim_start().strip_prefix("hookcell ") {
        Some(arguments) => format!("{} {arguments}", agent::program()?),
        None => line.into(),
    };
    let mut event = tempfile::tempfile()?;
    event.write_all(payload)?;
    event.rewind()?;
    crate::platform::last_resort::cancel_alarm();
    Err(shell(&line).stdin(event).exec().into())
}

fn shell(line: &str) -> Command {
    let mut command = Command::new(SHELL);
    command.args(["-c", line]);
    command
}

/// The Bash tool's line is for the shell that the agent has named.
fn tool_shell(line: &str) -> Command {
    let named =
        env::var_os("SHELL").filter(|shell| ["bash", "zsh"].iter().any(|it| shell.to_string_lossy().contains(it)));
    let program = named.unwrap_or_else(|| "bash".into());
    let mut command = Command::new(&program);
    // The shell that started us has read its start-up files. With a socket on stdin, bash would read `.bashrc` again.
    let is_zsh = Path::new(&program).file_name().is_some_and(|name| name.to_string_lossy().contains("zsh"));
    command.args((!is_zsh).then_some("--norc")).args(["-c", line]);
    command
}

fn become_program(mut command: Command) -> ! {
    let error = command.exec();
    terminal::error(&anyhow::Error::new(error).context(format!("cannot start {}", command.get_program().display())));
    process::exit(127)
}
