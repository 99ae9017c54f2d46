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

pub fn main(link: &Path, words: &[OsString]) -> ! {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    // Without its setup the prefix must still run the user's commands, and confine their hooks.
    let setup = Setup::beside(link)
        .unwrap_or_else(|_| Setup { agent_folder: env::home_dir().unwrap_or_default().join(".claude"), earlier: None });
    match (&words[..], &setup.earlier) {
        ([flag, line], _) if flag == AFTER_EARLIER => confine(line, &setup),
        ([line], earlier) => {
            let (is_bash_tool, own_call) = (is_bash_tool(), own_call(line));
            let is_hook = !is_bash_tool && own_call.is_none() && !is_other_client();
            match (earlier, own_call) {
                (Some(earlier), _) if is_hook => {
                    let inner =
                        format!("{} {AFTER_EARLIER} {}", prefix::quoted(&link.to_string_lossy()), prefix::quoted(line));
                    become_program(shell(&prefix::line_through(earlier, &inner)))
                }
                (Some(earlier), _) => become_program(shell(&prefix::line_through(earlier, line))),
                (None, Some(words)) if !is_bash_tool => run::main(&words),
                (None, _) if is_hook => confine(line, &setup),
                (None, _) if is_bash_tool => become_program(tool_shell(line)),
                (None, _) => become_program(shell(line)),
            }
        }
        _ => {
            terminal::error(&anyhow::anyhow!("this link is Claude Code's shell prefix, and takes one command"));
            process::exit(1)
        }
    }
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

/// The words from `run` on, if the line is an entry that `install` wrote for this very program.
fn own_call(line: &str) -> Option<Vec<OsString>> {
    let words = shlex::split(line).filter(|_| agent::is_ours(line))?;
    let is_this = words[0] == "hookcell" || words[0].starts_with('/') && agent::is_this_program(words[0].as_ref());
    is_this.then(|| words[1..].iter().map(Into::into).collect())
}

fn confine(line: &str, setup: &Setup) -> ! {
    Call::answer(Caller::expected(Some(Agent::Claude), None), |call| {
        let owner = Owner::of_started(line, call.event(), &setup.agent_folder, &call.whereabouts.start, &call.root);
        let confined = agent::arguments_of("confine", line);
        if owner == Owner::User && (confined.is_some() || agent::arguments_of("run", line).is_some()) {
            // The user's own call of hookcell has its own sandbox, and the kernel does not nest two.
            hand_over(line, &call.payload)?;
        }
        // Anyone else's is run without it, and so without the grants that it gives itself.
        let inner = confined.and_then(|_| line.split_once(" -- ")).map_or(line, |(_, inner)| inner);
        let (name, agent_folder) = (owner.name_for(inner), setup.agent_folder.clone());
        Ok(Native { command: shell(inner), line: inner.into(), name, agent_folder, flags: Confine::default() })
    })
}

/// Becomes the shell that runs `line`, with the event that has been read on its stdin again.
fn hand_over(line: &str, payload: &[u8]) -> Result<()> {
    let mut event = tempfile::tempfile()?;
    event.write_all(payload)?;
    event.rewind()?;
    crate::platform::last_resort::cancel_alarm();
    Err(shell(line).stdin(event).exec().into())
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
