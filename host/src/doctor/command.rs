//! Runs a registered command as its agent would. A settings file may be a stranger's, so only this very program is
//! ever started. The agent's shell gets a line that is written here, with every word quoted.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Level::{Problem, Warning};
use super::{Findings, program};
use crate::agent::Agent;
use crate::capability::find_program;
use crate::model::{sensitive, text};
use crate::store::{BaseFolders, files};

/// Marks in stdout where the shell's start-up files are over.
const STARTED: &str = "hookcell-doctor-starts";
const MAX_SHOWN_BYTES: usize = 120;

pub struct Registration<'a> {
    pub agent: Agent,
    pub file: &'a Path,
    /// By Claude Code's name.
    pub event: &'a str,
    /// The program, `run` and its flags.
    pub words: &'a [String],
}

impl Registration<'_> {
    /// `install` is the command that would write the entry anew.
    pub fn check(&self, bases: BaseFolders, install: &str, findings: &mut Findings) {
        let (file, written) = (self.file.display(), &self.words[0]);
        let expanded = program::expand(written, bases, None).unwrap_or_else(|| written.clone());
        let Some(program) = find_program(&expanded, bases.root, bases.home) else {
            return findings.add(
                Problem,
                "moved-binary",
                format_args!("{file} names {written}, which is gone"),
                install,
            );
        };
        if !is_this_program(&program) {
            let finding = format_args!("{file} names {written}, which is not this hookcell and so was not tried");
            findings.add(Warning, "other-binary", finding, install);
        } else if self.event == "PreToolUse" {
            let title = self.agent.title();
            match self.judge_harmless_call(&program, bases) {
                Ok(printed_first) => {
                    findings.ok("command", format_args!("{title} calls {written}, which judged a trial call"));
                    self.check_silence(&printed_first, findings);
                }
                Err(error) => {
                    let finding = format_args!("{title} calls {written}, which did not let `true` run: {error:#}");
                    findings.add(Problem, "command", finding, "`hookcell explain --bash true` shows each hook's part");
                }
            }
        }
    }

    fn check_silence(&self, printed_first: &str, findings: &mut Findings) {
        if !printed_first.trim().is_empty() {
            let finding = format_args!(
                "a start-up file of {} prints `{}` before each hook, so {} misses every reply that is not a block",
                self.agent.profile().shell_program(),
                text::clean(&sensitive::mask(printed_first.trim()), MAX_SHOWN_BYTES),
                self.agent.title()
            );
            let fix = "Make it print only in an interactive shell. Look in ~/.zshenv and the file that BASH_ENV names";
            findings.add(Problem, "shell-output", finding, fix);
        }
    }

    /// Gives what the shell printed before it started the program.
    fn judge_harmless_call(&self, program: &Path, bases: BaseFolders) -> Result<String> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(&harmless_call(self.agent, bases))?;
        stdin.rewind()?;
        let shell = self.agent.profile().shell_program();
        let shell = find_program(&shell, bases.root, bases.home).with_context(|| format!("there is no {shell}"))?;
        let program = program.to_string_lossy();
        let line = shlex::try_join([&*program].into_iter().chain(self.words[1..].iter().map(String::as_str)))?;
        let mut command = Command::new(shell);
        command.args(["-c", &format!("echo {STARTED}; exec {line}")]).stdin(stdin);
        let output = command.env("CLAUDE_PROJECT_DIR", bases.root).env("HOOK_DEBUG", "1").output()?;
        let report = String::from_utf8_lossy(&output.stderr);
        let verdict = report.lines().rev().find_map(|line| line.strip_prefix("Verdict: "));
        ensure!(output.status.success() && verdict.is_some_and(|verdict| verdict != "deny"), "\n{}", report.trim());
        Ok(String::from_utf8_lossy(&output.stdout).split(STARTED).next().unwrap_or_default().into())
    }
}

/// The hooks see this call and may report it, so it is one that alarms nobody.
pub fn harmless_call(agent: Agent, bases: BaseFolders) -> Vec<u8> {
    let name = agent.adapter().events().into_iter().find(|(_, kind)| kind.name == "PreToolUse").map(|(own, _)| own);
    let event = json!({
        "session_id": "hookcell-doctor",
        "cwd": bases.root.to_string_lossy(),
        "hook_event_name": name,
        "tool_name": "Bash",
        "tool_input": { "command": "true" },
    });
    event.to_string().into()
}

/// The same file, or a copy of it.
fn is_this_program(program: &Path) -> bool {
    let compare = || -> std::io::Result<bool> {
        let this = env::current_exe()?;
        let (ours, theirs) = (fs::metadata(&this)?, fs::metadata(program)?);
        Ok(files::identity(&ours) == files::identity(&theirs)
            || ours.len() == theirs.len() && fs::read(this)? == files::read(program, ours.len())?)
    };
    compare().unwrap_or(false)
}
