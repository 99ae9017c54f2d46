//! Finds what leaves a user unguarded without knowing it.

mod command;
mod hooks;
mod native;
mod settings;

use std::env;
use std::fmt::Display;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::terminal::{self, BAD, DIM, GOOD, WARN, outside};
use crate::agent::{Agent, Places};
use crate::config::{Policy, Project};
use crate::model::sensitive;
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    Ok,
    Warning,
    /// The user is unguarded, or blocked by a fault.
    Problem,
}

#[derive(PartialEq, Serialize)]
struct Finding {
    level: Level,
    /// A name that scripts can rely on.
    check: &'static str,
    finding: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn ok(&mut self, check: &'static str, finding: impl Display) {
        self.0.push(Finding { level: Level::Ok, check, finding: masked(finding), fix: None });
    }

    fn add(&mut self, level: Level, check: &'static str, finding: impl Display, fix: impl Display) {
        let finding = Finding { level, check, finding: masked(finding), fix: Some(masked(fix)) };
        if !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    fn count(&self, level: Level) -> usize {
        self.0.iter().filter(|finding| finding.level == level).count()
    }
}

/// A report is pasted into tickets and gathered from a whole fleet.
fn masked(text: impl Display) -> String {
    sensitive::mask(&text.to_string()).into()
}

impl Doctor {
    pub fn execute(self) -> Result<ExitCode> {
        let (installation, cwd) = (Installation::open()?, env::current_dir()?);
        let root = Project::find(&installation.folders, &cwd).root;
        let mut findings = Findings::default();
        hooks::check(&installation, &cwd, &mut findings);
        let has_policy = Policy::read(&installation.folders).is_ok_and(|policy| policy.restricts());
        let places = Places { home: &installation.folders.home, root: &root };
        settings::check(self.agent, places, has_policy, &mut findings);
        native::check_confinement(&installation, &cwd, &mut findings);
        findings.0.sort_by_key(|finding| finding.level);

        let (problems, warnings) = (findings.count(Level::Problem), findings.count(Level::Warning));
        let is_healthy = problems == 0 && (warnings == 0 || !self.strict);
        if self.json {
            let version = env!("CARGO_PKG_VERSION");
            terminal::say_json(&json!({ "healthy": is_healthy, "version": version, "findings": findings.0 }))?;
        } else {
            findings.0.iter().for_each(print);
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
