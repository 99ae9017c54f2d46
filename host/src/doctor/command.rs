//! Runs a registered command as its agent would. A settings file may be a stranger's, so only this very program is
//! ever started, and never through a shell.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Findings;
use super::Level::{Problem, Warning};
use crate::agent::Agent;
use crate::capability::find_program;
use crate::store::{BaseFolders, files};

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
        let expanded = written.replacen("${HOME}/", "~/", 1).replacen("$HOME/", "~/", 1);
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
                Ok(()) => findings.ok("command", format_args!("{title} calls {written}, which judged a trial call")),
                Err(error) => {
                    let finding = format_args!("{title} calls {written}, which did not let `true` run: {error:#}");
                    findings.add(Problem, "command", finding, "`hookcell explain --bash true` shows each hook's part");
                }
            }
        }
    }

    /// The hooks see this call and may report it, so it is one that alarms nobody.
    fn judge_harmless_call(&self, program: &Path, bases: BaseFolders) -> Result<()> {
        let name =
            self.agent.adapter().events().into_iter().find(|(_, kind)| kind.name == "PreToolUse").map(|(own, _)| own);
        let event = json!({
            "session_id": "hookcell-doctor",
            "cwd": bases.root.to_string_lossy(),
            "hook_event_name": name,
            "tool_name": "Bash",
            "tool_input": { "command": "true" },
        });
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(event.to_string().as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(program);
        command.args(&self.words[1..]).env("CLAUDE_PROJECT_DIR", bases.root).env("HOOK_DEBUG", "1").stdin(stdin);
        let output = command.output()?;
        let report = String::from_utf8_lossy(&output.stderr);
        let verdict = report.lines().rev().find_map(|line| line.strip_prefix("Verdict: "));
        ensure!(output.status.success() && verdict.is_some_and(|verdict| verdict != "deny"), "\n{}", report.trim());
        Ok(())
    }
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
