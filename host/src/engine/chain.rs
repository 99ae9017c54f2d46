//! What the hooks of one call share, and how one of them goes from its start to its part in the answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::order::CallTime;
use super::powers::Allowed;
use super::{Judgement, Outcome, Phase, Step, failure, native, output, powers, refusals, script, stops};
use crate::capability::{Call, Environment, OnWait};
use crate::model::{Answer, Event, Hook, Mode, OnError, Role, Source, text};
use crate::plugin::Plugins;
use crate::sandbox::{Blame, Failure, Run, Sandbox};
use crate::store::{Cache, Folders, Turn};

/// A hook's time is cut to whole milliseconds, so it can end this much before the call's.
const CLOCK_GRAIN: Duration = Duration::from_millis(2);

pub struct Chain {
    /// The user's own, also where a test gives the hooks others.
    pub folders: Folders,
    pub cache: Option<Cache>,
    pub environment: Arc<Environment>,
    /// In the order in which their answers count.
    pub hooks: Vec<Arc<Hook>>,
    pub phase: Phase,
    pub time: CallTime,
}

/// What came of a hook's turn, before that is part of the answer.
pub enum Attempt {
    NotRun(Outcome),
    Ran { run: Box<Run>, allowed: Box<Allowed>, once: Option<Turn> },
}

impl Attempt {
    /// Whether it decides if the later hooks run, or on what.
    pub fn bears_on_later_hooks(&self, hook: &Hook) -> bool {
        let Self::Ran { allowed, .. } = self else { return false };
        let Answer { verdict, input, output, .. } = &allowed.answer;
        hook.mode == Mode::Enforce && (verdict.is_deny() || input.is_some() || output.is_some())
    }
}

impl Chain {
    pub fn plugins(&self) -> Plugins<'_> {
        Plugins { folders: &self.folders, cache: self.cache.as_ref() }
    }

    pub fn without_running(&self, hook: &Hook, so_far: &Judgement) -> Option<Outcome> {
        if let Some(reason) = hook.reason_to_skip(&so_far.event) {
            Some(Outcome::Skipped(reason))
        } else if is_needless_after_deny(hook, so_far) {
            Some(Outcome::Skipped("an earlier hook denied"))
        } else if self.phase == Phase::Reply && hook.background {
            Some(Outcome::Deferred)
        } else if self.phase == Phase::Background && !hook.background {
            Some(Outcome::Skipped("it ran before the reply"))
        } else {
            None
        }
    }

    /// Runs one hook. Other hooks may run meanwhile, so this leaves no mark of its answer.
    pub fn attempt(
        &self,
        sandbox: &mut Sandbox,
        hook: &Arc<Hook>,
        event: &Event,
        deadline: Instant,
        on_wait: OnWait,
    ) -> Attempt {
        let mut once = None;
        if hook.once {
            match self.environment.state.turn(&event.session_id(), &format!("{}.once", hook.id()), deadline) {
                Ok(None) => return Attempt::NotRun(Outcome::Skipped("it has run once in this session")),
                // A hook whose turn cannot be recorded still runs.
                taken => once = taken.ok().flatten(),
            }
        }
        let mut run = self.call(sandbox, hook, event, deadline, on_wait);
        let mut allowed = self.allowed_part(hook, event, &run).unwrap_or_else(|failure| {
            let answer = failure::of_hook(hook, event, &failure, &run);
            run.answer = Err(failure);
            Allowed { answer, rewritten: None }
        });
        if let Some(stale) = sandbox.plugins.staleness(hook) {
            allowed.answer.messages.push(text::message(&format!("{}; {}", stale.finding, stale.remedy)));
        }
        Attempt::Ran { run: run.into(), allowed: allowed.into(), once }
    }

    /// Adds a hook's attempt to the judgement, which has those of all the hooks before it.
    pub fn settle(&self, hook: &Arc<Hook>, attempt: Attempt, so_far: &mut Judgement) {
        let outcome = match attempt {
            Attempt::NotRun(outcome) => outcome,
            Attempt::Ran { run, .. } if is_needless_after_deny(hook, so_far) => Outcome::Dropped(run),
            Attempt::Ran { run, allowed, once } => {
                // A hook that failed, or was killed, has not had its turn.
                if let Some(turn) = once.filter(|_| run.answer.is_ok()) {
                    turn.use_up();
                }
                let answer = self.count(hook, &run, *allowed, so_far);
                Outcome::Ran { run, answer }
            }
        };
        so_far.steps.push(Step { hook: hook.clone(), outcome });
    }

    /// Merges a hook's answer if the hook decides, and returns it as it counted.
    fn count(
        &self,
        hook: &Hook,
        run: &Run,
        Allowed { mut answer, rewritten }: Allowed,
        so_far: &mut Judgement,
    ) -> Answer {
        let (event, state) = (&so_far.event, &self.environment.state);
        refusals::weigh(hook, event, state, &run.trace.of_programs, &mut answer);
        if hook.decides() {
            if event.kind().role == Role::Stop {
                stops::limit(hook, event, state, &mut answer);
            }
            so_far.answer.merge(answer.clone().said_by(&hook.name));
            if let Some(changed) = rewritten.or_else(|| output::event_after(&answer, event)) {
                so_far.event = changed;
            }
        }
        answer
    }

    fn call(&self, sandbox: &mut Sandbox, hook: &Arc<Hook>, event: &Event, deadline: Instant, on_wait: OnWait) -> Run {
        if Instant::now() >= deadline {
            return Run::with(Err(out_of_time("was not run: the hooks before it used up the call's time".into())));
        }
        let start = || Call::start(hook, event, &self.environment, deadline, on_wait);
        let attempt = || match &hook.source {
            Source::Command(line) if hook.plugin.is_ok() => native::run_command(line, &start()),
            _ => sandbox.run(hook, deadline, start),
        };
        let ended = catch_unwind(AssertUnwindSafe(attempt));
        let is_calls_end = Instant::now() + CLOCK_GRAIN >= deadline;
        match ended {
            Ok(Ok(run)) if run.answer.is_err() && is_calls_end => {
                let cause = format!(
                    "ran out of time after {}s, which was all that the call had left for it",
                    run.time.as_secs()
                );
                Run { answer: Err(out_of_time(cause)), ..run }
            }
            Ok(Ok(run)) => run,
            Ok(Err(error)) if is_calls_end => Run::with(Err(out_of_time(format!("{error:#}")))),
            Ok(Err(error)) => Run::failed(format!("{error:#}")),
            Err(panic) => Run::failed(failure::panic_message(&panic)),
        }
    }

    fn allowed_part(&self, hook: &Hook, event: &Event, run: &Run) -> Result<Allowed, Failure> {
        let answer = script::review(hook, &self.environment, &run.trace, run.answer.clone()?)?;
        Ok(powers::allow(hook, event, answer)?)
    }
}

fn out_of_time(cause: String) -> Failure {
    Failure { blame: Blame::CallsTime, ..cause.into() }
}

/// A hook that only observes, as one with `on-error = "warn"` does, still sees a call that is denied.
fn is_needless_after_deny(hook: &Hook, so_far: &Judgement) -> bool {
    let event = &so_far.event;
    if !so_far.answer.verdict.is_deny()
        || hook.background
        || hook.on_error == OnError::Warn
        || output::must_be_seen_by(hook, event)
    {
        return false;
    }
    // Only on a guarded action does a deny undo anything, so elsewhere a lower layer cannot silence a higher.
    let silences = |step: &Step| event.kind().role == Role::Guarded || step.hook.layer <= hook.layer;
    so_far.steps.iter().any(|step| step.denies() && silences(step))
}
