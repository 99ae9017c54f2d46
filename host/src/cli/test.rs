use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::build;
use super::terminal::{self, BAD, DIM, GOOD};
use crate::builder::{self, MANIFEST_FILE};
use crate::cases::{self, CASES_FILE, Case, Difference, Stage};
use crate::engine::CALL_TIME;
use crate::engine::{Outcome, Phase, Step};
use crate::model::{Event, Layer, Manifest, Name, Source, text};
use crate::store::Installation;
use crate::store::captures;
use crate::store::{Folders, StateStore};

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

/// What came of one case.
#[derive(Serialize)]
struct Trial {
    name: String,
    passed: bool,
    fuel: u64,
    skipped: Option<&'static str>,
    differences: Vec<Difference>,
    /// These say so if an effect was dropped for want of its power.
    messages: Vec<String>,
    stderr: String,
    frames: Vec<String>,
    refusals: Vec<String>,
}

/// The plugin under test, and where it runs.
struct Bench {
    installation: Installation,
    stage: Stage,
    source: Source,
    manifest: Option<Manifest>,
}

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
                trial.show();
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

impl Bench {
    fn try_case(&self, case: &Case) -> Result<Trial> {
        let Self { installation, stage, .. } = self;
        let entry = case.entry(self.manifest.as_ref());
        case.lay_out(stage, &entry.grant)?;
        let name = self.manifest.as_ref().map_or_else(|| Name::from_lossy("plugin"), |it| it.name.clone());
        let hook = entry.into_hook(name, Layer::User, self.source.clone(), &installation.plugins());
        let stand_in = Arc::new(case.stand_in());
        let call = |event: Event| {
            let cwd = event.text(&["cwd"]).map_or_else(|| stage.project.clone(), |cwd| stage.project.join(cwd));
            let mut plan = installation.plan_for(vec![hook.clone()], &stage.project, &cwd);
            plan.environment.folders = Folders { home: stage.home.clone() };
            plan.environment.state = StateStore { folder: plan.environment.folders.data() };
            plan.environment.stand_in = Some(stand_in.clone());
            let mut judgement = installation.judge(plan, event, Phase::Both, Instant::now() + CALL_TIME);
            judgement.steps.pop().context("the hook was left out")
        };
        for event in case.earlier_events()? {
            let step = call(event)?;
            if matches!(&step.outcome, Outcome::Ran { run, .. } if run.answer.is_err()) {
                let mut differences = cases::Expect::default().differences(&step, &[], stage);
                differences.iter_mut().for_each(|difference| difference.subject = "failure in `before`".into());
                return Ok(self.trial(case, &step, differences));
            }
        }
        stand_in.take_acts();
        let step = call(case.event()?)?;
        Ok(self.trial(case, &step, case.expect.differences(&step, &stand_in.take_acts(), stage)))
    }

    fn trial(&self, case: &Case, step: &Step, mut differences: Vec<Difference>) -> Trial {
        // Here the grants come from the case or the manifest, and not from a user's config.
        let in_config = format!("under [hooks.{}.grant]", step.hook.name);
        let is_asked = case.grant.is_none() && self.manifest.as_ref().is_some_and(|it| it.script.is_none());
        let place = if is_asked { "under [grant] in plugin.toml" } else { "to the case's `grant`" };
        let shown = |text: &str| self.stage.unfill(text).replace(&in_config, place);
        for Difference { subject, expected, got } in &mut differences {
            [subject, expected, got].into_iter().for_each(|text| *text = shown(text));
        }
        let (run, messages) = match &step.outcome {
            Outcome::Ran { run, answer } => (Some(run), &answer.messages[..]),
            _ => (None, &[][..]),
        };
        let refusals = run.iter().flat_map(|run| &run.trace.refusals);
        Trial {
            name: case.name.clone(),
            passed: differences.is_empty(),
            fuel: run.map_or(0, |run| run.fuel),
            skipped: if let Outcome::Skipped(reason) = step.outcome { Some(reason) } else { None },
            differences,
            messages: messages.iter().map(|message| shown(message)).collect(),
            stderr: run.map(|run| shown(&String::from_utf8_lossy(&run.printed.stderr))).unwrap_or_default(),
            frames: run.and_then(|run| run.answer.as_ref().err()).map(|it| it.frames.clone()).unwrap_or_default(),
            refusals: refusals.map(|refusal| shown(&refusal.to_string())).collect(),
        }
    }
}

impl Trial {
    fn show(&self) {
        let (style, mark) = if self.passed { (GOOD, "ok") } else { (BAD, "FAILED") };
        let cost = self.skipped.map_or_else(|| format!("{} fuel", self.fuel), |reason| format!("skipped: {reason}"));
        terminal::say(format_args!("{style}{mark:6}{style:#}  {}  {DIM}{cost}{DIM:#}", terminal::outside(&self.name)));
        if self.passed {
            return;
        }
        for Difference { subject, expected, got } in &self.differences {
            terminal::say(format_args!("        {}", terminal::outside(subject)));
            detail("  expected", expected);
            detail("  got", got);
        }
        if !self.differences.iter().any(|it| it.subject == "messages" || it.subject.starts_with("failure")) {
            detail("messages", &self.messages.join("\n"));
        }
        detail("stderr", &self.stderr);
        detail("frames", &self.frames.join("\n"));
        detail("refused", &self.refusals.join("\n"));
    }
}

fn detail(label: &str, detail: &str) {
    if !detail.trim().is_empty() {
        let detail = text::clean(detail, MAX_SHOWN_BYTES).replace('\n', &format!("\n{:20}", ""));
        terminal::say(format_args!("        {DIM}{label:11}{DIM:#} {detail}"));
    }
}
