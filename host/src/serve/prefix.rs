//! Claude Code's shell prefix: it confines a hook, and steps out of the way of everything else.
//!
//! What a command is follows only from how the agent started it, which a hook's author cannot choose.

use std::env;
use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Error, Result};
use serde_json::Value;

use super::adopted::{self, Native, Overrides};
use crate::adopt::identity::Owner;
use crate::adopt::prefix::{self, Setup};
use crate::agent::{self, Agent, Caller};
use crate::platform::{self, last_resort, peek};

/// Comes before the command where the user's earlier prefix has run already. The agent only ever gives one argument.
pub const AFTER_EARLIER: &str = "--hook";
const SHELL: &str = "/bin/sh";

/// What the agent wants run.
enum Started {
    BashTool,
    OwnEntry(OwnEntry),
    /// An MCP server or the status line.
    OtherClient,
    Hook,
}

/// An entry that `install` wrote, by its words from `run` on. This very process can run it.
pub struct OwnEntry(pub Vec<OsString>);

/// Runs the agent's `line`, and returns only if that is our own entry or cannot be started.
pub fn start(link: &Path, line: &str) -> Result<OwnEntry> {
    let setup = setup_beside(link);
    match &setup.earlier {
        Some(earlier) => Err(start_through(earlier, classify(line), line, link)),
        None => start_as(classify(line), line, &setup),
    }
}

/// As [`start`], for a hook's line that has come back from the user's earlier prefix.
pub fn resume(link: &Path, line: &str) -> Result<OwnEntry> {
    start_as(own_entry(line).unwrap_or(Started::Hook), line, &setup_beside(link))
}

/// Without its setup the prefix must still run the user's commands, and confine their hooks.
fn setup_beside(link: &Path) -> Setup {
    Setup::beside(link).unwrap_or_else(|_| Setup {
        agent_folder: crate::platform::account::home_folder().unwrap_or_default().join(".claude"),
        earlier: None,
    })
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

fn start_as(started: Started, line: &str, setup: &Setup) -> Result<OwnEntry> {
    match started {
        Started::BashTool => Err(become_program(tool_shell(line))),
        Started::OwnEntry(entry) => Ok(entry),
        Started::OtherClient => Err(become_program(shell(line))),
        Started::Hook => confine(line, setup),
    }
}

/// Hands the line to the user's earlier prefix. A hook's line comes back to `link`, so no shell sees it unconfined.
fn start_through(earlier: &str, started: Started, line: &str, link: &Path) -> Error {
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
    Some(Started::OwnEntry(OwnEntry(agent::words_of(line).into_iter().skip(1).map(Into::into).collect())))
}

fn confine(line: &str, setup: &Setup) -> ! {
    adopted::answer(Caller::expected(Some(Agent::Claude), None), |call| {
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
        Ok(Native { command: shell(line), line: line.into(), name, agent_folder, overrides: Overrides::default() })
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
    last_resort::cancel_alarm();
    Err(platform::become_program(shell(&line).stdin(event)).into())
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

fn become_program(mut command: Command) -> Error {
    Error::new(platform::become_program(&mut command))
        .context(format!("cannot start {}", command.get_program().display()))
}
