//! Runs the hooks one after another, each on the event as those before it have left it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::order::CallTime;
use super::powers::Allowed;
use super::{Judgement, Outcome, Phase, Step, failure, native, output, powers, refusals, script, stops};
use crate::capability::{Call, Environment};
use crate::model::{Answer, Event, Hook, OnError, Role, Source, text};
use crate::sandbox::{Failure, Run, Sandbox};

pub struct Chain<'a> {
    pub sandbox: Sandbox<'a>,
    pub environment: Arc<Environment>,
    /// In the order in which they run.
    pub hooks: &'a [Arc<Hook>],
    pub phase: Phase,
    pub time: CallTime,
}

impl Chain<'_> {
    /// Stops at the event that blocks the call.
    pub fn run(&mut self, events: &[Event]) -> Vec<Judgement> {
        let mut each = Vec::with_capacity(events.len());
        for (index, event) in events.iter().enumerate() {
            let later_events = &events[index + 1..];
            let judgement = self.run_on(output::next_event(&each, event), later_events);
            let is_blocked = judgement.answer.verdict.is_deny() && event.kind().role == Role::Guarded;
            each.push(judgement);
            if is_blocked {
                break;
            }
        }
        each
    }

    fn run_on(&mut self, event: Event, later_events: &[Event]) -> Judgement {
        let hooks = self.hooks;
        let mut judgement = Judgement { answer: Answer::default(), event, steps: Vec::with_capacity(hooks.len()) };
        for (index, hook) in hooks.iter().enumerate() {
            let still_to_run = if later_events.is_empty() { &hooks[index..] } else { hooks };
            let outcome = match self.without_running(hook, &judgement) {
                Some(outcome) => outcome,
                None => self.step(hook, &mut judgement, self.time.deadline_of(hook, still_to_run)),
            };
            judgement.steps.push(Step { hook: hook.clone(), outcome });
        }
        judgement
    }

    fn without_running(&self, hook: &Hook, so_far: &Judgement) -> Option<Outcome> {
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

    /// Runs one hook, and adds its answer to those `so_far`.
    fn step(&mut self, hook: &Arc<Hook>, so_far: &mut Judgement, deadline: Instant) -> Outcome {
        let event = &so_far.event;
        let mut turn = None;
        if hook.once {
            match self.environment.state.turn(&event.session_id(), &format!("{}.once", hook.id()), deadline) {
                Ok(None) => return Outcome::Skipped("it has run once in this session"),
                // A hook whose turn cannot be recorded still runs.
                taken => turn = taken.ok().flatten(),
            }
        }
        let mut run = self.call(hook, event, deadline);
        let Allowed { mut answer, rewritten } = self.allowed_part(hook, event, &run).unwrap_or_else(|failure| {
            let answer = failure::of_hook(hook, event, &failure, &run);
            run.answer = Err(failure);
            Allowed { answer, rewritten: None }
        });
        let state = &self.environment.state;
        refusals::weigh(hook, event, state, &run.trace.of_programs, &mut answer);
        if let Some(stale) = self.sandbox.plugins.staleness(hook) {
            answer.messages.push(text::message(&format!("{}; {}", stale.finding, stale.remedy)));
        }
        // A hook that failed, or was killed, has not had its turn.
        if let Some(turn) = turn.filter(|_| run.answer.is_ok()) {
            turn.use_up();
        }
        if hook.decides() {
            if event.kind().role == Role::Stop {
                stops::limit(hook, event, state, &mut answer);
            }
            so_far.answer.merge(answer.clone().said_by(&hook.name));
            if let Some(changed) = rewritten.or_else(|| output::event_after(&answer, event)) {
                so_far.event = changed;
            }
        }
        Outcome::Ran { run: Box::new(run), answer }
    }

    fn call(&mut self, hook: &Arc<Hook>, event: &Event, deadline: Instant) -> Run {
        if Instant::now() >= deadline {
            return Run::failed("ran out of time: the hooks before it used up their share of the call".into());
        }
        let attempt = || match &hook.source {
            Source::Command(line) if hook.plugin.is_ok() => {
                native::run_command(line, &Call::start(hook, event, &self.environment, deadline))
            }
            _ => self.sandbox.run(hook, event, &self.environment, deadline),
        };
        match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(run)) => run,
            Ok(Err(error)) => Run::failed(format!("{error:#}")),
            Err(panic) => Run::failed(failure::panic_message(&panic)),
        }
    }

    fn allowed_part(&self, hook: &Hook, event: &Event, run: &Run) -> Result<Allowed, Failure> {
        let answer = script::review(hook, &self.environment, &run.trace, run.answer.clone()?)?;
        Ok(powers::allow(hook, event, answer)?)
    }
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
