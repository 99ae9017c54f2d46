use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::build;
use super::terminal::{self, BAD, DIM, GOOD};
use crate::builder::{self, MANIFEST_FILE};
use crate::cases::{self, Bench, CASES_FILE, Difference, Stage, Trial};
use crate::model::{Source, text};
use crate::store::{Folders, Installation, captures};

const MAX_SHOWN_BYTES: usize = 4 << 10;

/// Build a plugin and run its cases in the sandbox
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// A plugin folder, or a file of cases
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Test this .wasm file or `builtin:NAME`, and build nothing
    #[arg(long, value_name = "PLUGIN")]
    plugin: Option<String>,
    /// Run only the cases that have this in their name
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Run nothing, and add a case of this name for the latest event that was captured under HOOK_CAPTURE=1
    #[arg(long, value_name = "NAME", conflicts_with_all = ["only", "json"])]
    capture: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell test
  hookcell test --only 'hard reset'
  hookcell test cases.toml --plugin guard.wasm
  hookcell test --capture 'a push to main'";

impl Test {
    pub fn execute(self) -> Result<ExitCode> {
        let installation = Installation::open()?;
        let file = if self.path.is_dir() { self.path.join(CASES_FILE) } else { self.path.clone() };
        let file = std::path::absolute(file)?;
        if let Some(name) = &self.capture {
            return capture_case(&file, name, &installation.folders).map(|()| ExitCode::SUCCESS);
        }
        let stage = Stage::new(&installation.folders)?;
        let mut cases = cases::read(&file, &stage)?;
        cases.retain(|case| self.only.iter().all(|only| case.name.contains(only)));
        ensure!(!cases.is_empty(), "no case has that in its name");

        let source = self.source(file.parent().unwrap_or(&file), &installation.folders)?;
        let manifest = installation.plugins().find(&source, None)?.manifest;
        build::precompile(source.clone(), &installation)?;
        let bench = Bench { installation, stage, source, manifest };
        let mut trials = Vec::new();
        for case in &cases {
            let trial = bench.try_case(case).with_context(|| format!("case \"{}\"", case.name))?;
            if !self.json {
                show(&trial);
            }
            trials.push(trial);
        }
        let failed = trials.iter().filter(|trial| !trial.passed).count();
        let passed = trials.len() - failed;
        if self.json {
            terminal::say_json(&json!({ "passed": passed, "failed": failed, "cases": trials }))?;
        } else {
            terminal::say(format_args!("\n{passed} passed, {failed} failed"));
        }
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn source(&self, folder: &Path, folders: &Folders) -> Result<Source> {
        if let Some(written) = &self.plugin {
            return Ok(Source::parse(written, &std::env::current_dir()?, &folders.home));
        }
        let output = build::default_output(folder)?;
        build::build(folder, &output, folders).map(|_| Source::File(output))
    }
}

fn capture_case(cases: &Path, name: &str, folders: &Folders) -> Result<()> {
    let folder = cases.parent().unwrap_or(cases);
    let manifest = folder.join(MANIFEST_FILE).exists().then(|| builder::read_manifest(folder)).transpose()?;
    let event = captures::latest(manifest.as_ref().map(|(manifest, _)| manifest), folders)?;
    let saved = terminal::outside(cases::add_case(cases, name, &event)?.display());
    terminal::say(format_args!("{GOOD}Added{GOOD:#} a case for {saved}, which expects a pass."));
    terminal::say("The credentials that hookcell knows are masked. Read the event before you share it.");
    Ok(())
}

fn show(trial: &Trial) {
    let (style, mark) = if trial.passed { (GOOD, "ok") } else { (BAD, "FAILED") };
    let cost = trial.skipped.map_or_else(|| format!("{} fuel", trial.fuel), |reason| format!("skipped: {reason}"));
    terminal::say(format_args!("{style}{mark:6}{style:#}  {}  {DIM}{cost}{DIM:#}", terminal::outside(&trial.name)));
    if trial.passed {
        return;
    }
    for Difference { subject, expected, got } in &trial.differences {
        terminal::say(format_args!("        {}", terminal::outside(subject)));
        detail("  expected", expected);
        detail("  got", got);
    }
    if !trial.differences.iter().any(|it| it.subject == "messages" || it.subject.starts_with("failure")) {
        detail("messages", &trial.messages.join("\n"));
    }
    detail("stderr", &trial.stderr);
    detail("frames", &trial.frames.join("\n"));
    detail("refused", &trial.refusals.join("\n"));
}

fn detail(label: &str, detail: &str) {
    if !detail.trim().is_empty() {
        let detail = text::clean(detail, MAX_SHOWN_BYTES).replace('\n', &format!("\n{:20}", ""));
        terminal::say(format_args!("        {DIM}{label:11}{DIM:#} {detail}"));
    }
}
