//! Runs the cases of one plugin.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Case, Difference, Expect, Stage};
use crate::capability::Outside;
use crate::capability::stand_in::StandIn;
use crate::engine::{self, Outcome, Phase, Plan, Step};
use crate::model::{Event, GrantPlace, Hook, Layer, Manifest, Name, Source};
use crate::store::{Folders, Installation, StateStore};

/// What came of one case.
#[derive(Default, Serialize)]
pub struct Trial {
    pub name: String,
    pub passed: bool,
    pub fuel: u64,
    pub skipped: Option<&'static str>,
    pub differences: Vec<Difference>,
    /// These say so if an effect was dropped for want of its power.
    pub messages: Vec<String>,
    pub stderr: String,
    pub frames: Vec<String>,
    pub refusals: Vec<String>,
}

/// The plugin under test, and where it runs.
pub struct Bench {
    pub installation: Installation,
    pub stage: Stage,
    pub source: Source,
    pub manifest: Option<Manifest>,
}

impl Bench {
    pub fn try_case(&self, case: &Case) -> Result<Trial> {
        let (hook, stand_in) = (self.hook(case), Arc::new(case.stand_in()));
        case.lay_out(&self.stage, &hook.grants)?;
        for event in case.earlier_events()? {
            let step = self.call(&hook, event, &stand_in)?;
            if matches!(&step.outcome, Outcome::Ran { run, .. } if run.answer.is_err()) {
                let mut differences = Expect::default().differences(&step, &[], &self.stage);
                differences.iter_mut().for_each(|difference| difference.subject = "failure in `before`".into());
                return Ok(self.trial(case, &step, differences));
            }
        }
        stand_in.take_acts();
        let step = self.call(&hook, case.event()?, &stand_in)?;
        Ok(self.trial(case, &step, case.expect.differences(&step, &stand_in.take_acts(), &self.stage)))
    }

    fn hook(&self, case: &Case) -> Hook {
        let manifest = self.manifest.as_ref();
        let name = manifest.map_or_else(|| Name::from_lossy("plugin"), |manifest| manifest.name.clone());
        let hook = case.entry(manifest).into_hook(name, Layer::User, self.source.clone(), &self.installation.plugins());
        // The manifest of a script's plugin is made by `build`, so its author cannot edit it.
        let has_manifests_grants = case.grant.is_none() && manifest.is_some_and(|manifest| manifest.script.is_none());
        Hook { grant_place: if has_manifests_grants { GrantPlace::Manifest } else { GrantPlace::Case }, ..hook }
    }

    fn call(&self, hook: &Hook, event: Event, stand_in: &Arc<StandIn>) -> Result<Step> {
        let Self { installation, stage, .. } = self;
        let cwd = event.text(&["cwd"]).map_or_else(|| stage.project.clone(), |cwd| stage.project.join(cwd));
        let mut plan = Plan::of_hooks(installation, vec![hook.clone()], &stage.project, &cwd);
        plan.environment.folders = Folders { home: stage.home.clone() };
        plan.environment.state = StateStore { folder: plan.environment.folders.data() };
        plan.environment.outside = Outside::StandIn(stand_in.clone());
        let judgements = engine::judge(installation, plan, &[event], Phase::Trial, Instant::now());
        judgements.each.into_iter().flat_map(|judgement| judgement.steps).next().context("the hook was left out")
    }

    fn trial(&self, case: &Case, step: &Step, differences: Vec<Difference>) -> Trial {
        let shown = |text: &str| self.stage.unfill(text);
        let of_difference = |it: &Difference| Difference {
            subject: shown(&it.subject),
            expected: shown(&it.expected),
            got: shown(&it.got),
        };
        let mut trial = Trial {
            name: case.name.clone(),
            passed: differences.is_empty(),
            differences: differences.iter().map(of_difference).collect(),
            ..Trial::default()
        };
        match &step.outcome {
            Outcome::Skipped(reason) => trial.skipped = Some(reason),
            Outcome::Deferred | Outcome::Dropped(_) => {}
            Outcome::Ran { run, answer } => {
                trial.fuel = run.fuel;
                trial.messages = answer.clone().said_by(&step.hook.name).messages.iter().map(|it| shown(it)).collect();
                trial.stderr = shown(&String::from_utf8_lossy(&run.printed.stderr));
                trial.frames = run.answer.as_ref().err().map(|failure| failure.frames.clone()).unwrap_or_default();
                trial.refusals = run.trace.refusals.iter().map(|refusal| shown(&refusal.to_string())).collect();
            }
        }
        trial
    }
}
