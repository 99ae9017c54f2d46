use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::terminal::{self, BAD, DIM, GOOD, WARN, outside};
use super::warnings;
use crate::agent::Agent;
use crate::doctor::{self, Finding, Level};
use crate::store::Installation;

/// Check that the hooks really guard the agents here; exits 1 if there is a problem
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// Check only this agent, and require that it is guarded [default: each one that is in use]
    #[arg(long)]
    agent: Option<Agent>,
    /// Exit 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell doctor
  hookcell doctor --agent claude --strict --json    For a fleet check";

impl Doctor {
    pub fn execute(self) -> Result<ExitCode> {
        let installation = Installation::open()?;
        warnings::about_cache(&installation);
        let findings = doctor::examine(&installation, &env::current_dir()?, self.agent);
        let (problems, warnings) = (findings.count(Level::Problem), findings.count(Level::Warning));
        let is_healthy = problems == 0 && (warnings == 0 || !self.strict);
        if self.json {
            let version = env!("CARGO_PKG_VERSION");
            terminal::say_json(&json!({ "healthy": is_healthy, "version": version, "findings": findings.sorted() }))?;
        } else {
            findings.sorted().into_iter().for_each(print);
            terminal::say(format_args!("\nProblems: {problems}. Warnings: {warnings}."));
        }
        Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn print(Finding { level, finding, fix, .. }: &Finding) {
    let (style, label) = match level {
        Level::Ok => (GOOD, "ok"),
        Level::Warning => (WARN, "warning"),
        Level::Problem => (BAD, "problem"),
    };
    let indented = |text| outside(text).replace('\n', &format!("\n{:9}", ""));
    terminal::say(format_args!("{style}{label:8}{style:#} {}", indented(finding)));
    if let Some(fix) = fix {
        terminal::say(format_args!("{:9}{DIM}Fix:{DIM:#} {}", "", indented(fix)));
    }
}
