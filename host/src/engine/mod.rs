//! Runs the hooks of one event in their one order, and merges their answers.

mod command;
mod failure;
mod powers;
pub mod refusals;
mod script;
mod several;
mod stops;

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use failure::{of_hook, of_host, panic_message, withholds_on_failure};
pub use several::Judgements;

use crate::agent::TIMEOUT_SECONDS;
use crate::capability::Environment;
use crate::model::{Answer, Event, Hook, Layer, Mode, Output, Power, Role, Source, text};
use crate::sandbox::{Run, Sandbox};

/// All hooks of a call end within this, compiling included, which is before the agent would give up on us.
pub const CALL_TIME: Duration = Duration::from_secs(TIMEOUT_SECONDS - 8);

/// What the hooks made of an event.
#[derive(Debug)]
pub struct Judgement {
    pub answer: Answer,
    /// The event with all rewrites.
    pub event: Event,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub hook: Arc<Hook>,
    pub outcome: Outcome,
}

impl Step {
    fn denies(&self) -> bool {
        self.hook.mode == Mode::Enforce
            && matches!(&self.outcome, Outcome::Ran { answer, .. } if answer.verdict.is_deny())
    }
}

#[derive(Debug)]
pub enum Outcome {
    Skipped(&'static str),
    /// It applies, and is left to run after the reply.
    Deferred,
    /// `answer` is what the run comes to under the hook's powers and failure policy. In monitor mode or in the
    /// background it is not merged.
    Ran {
        run: Box<Run>,
        answer: Answer,
    },
}

/// Which hooks a chain runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Those that the agent waits for.
    Reply,
    Background,
    /// Both, for a person who wants to see them.
    Both,
}

pub struct Chain<'a> {
    pub sandbox: Sandbox<'a>,
    pub environment: Arc<Environment>,
    pub phase: Phase,
    pub deadline: Instant,
}

impl Chain<'_> {
    /// `hooks` are in file order within each layer. The call that `started` may have more events to judge.
    fn judge(&mut self, mut hooks: Vec<Arc<Hook>>, event: Event, started: Instant, has_more: bool) -> Judgement {
        // Rewriters go first, the highest layer last, so that every other hook judges what will really happen.
        hooks.sort_by_key(|hook| match hook.may(Power::Rewrite) {
            true => (Ok(Reverse(hook.layer)), false),
            false => (Err(hook.layer), hook.background),
        });
        let mut judgement = Judgement { answer: Answer::default(), event, steps: Vec::with_capacity(hooks.len()) };
        for (index, hook) in hooks.iter().enumerate() {
            let deadline = self.deadline_of(hook, if has_more { &hooks } else { &hooks[index..] }, started);
            let outcome = self.step(hook, &mut judgement, deadline);
            judgement.steps.push(Step { hook: hook.clone(), outcome });
        }
        judgement
    }

    /// The layers that run before a higher one leave it a third of the call's time.
    fn deadline_of(&self, hook: &Hook, later: &[Arc<Hook>], started: Instant) -> Instant {
        let is_awaited = later.iter().any(|later| later.layer < hook.layer && later.mode != Mode::Off);
        let thirds = if hook.layer == Layer::Project { 1 } else { 2 };
        let share = self.deadline.saturating_duration_since(started) * thirds / 3;
        if is_awaited { started + share } else { self.deadline }
    }

    fn step(&mut self, hook: &Arc<Hook>, so_far: &mut Judgement, deadline: Instant) -> Outcome {
        if let Some(outcome) = self.without_running(hook, so_far) {
            return outcome;
        }
        let event = &so_far.event;
        let take_turn = || self.environment.state.turn(&event.session_id(), &format!("{}.once", hook.id()), deadline);
        let turn = match hook.once.then(take_turn) {
            Some(Ok(None)) => return Outcome::Skipped("it has run once in this session"),
            turn => turn.and_then(|turn| turn.ok().flatten()),
        };
        let call = || match Instant::now() < deadline {
            true => match (&hook.source, &hook.plugin) {
                (Source::Command(line), Ok(_)) => command::run(line, hook, event, &self.environment, deadline),
                _ => self.sandbox.run(hook, event, &self.environment, deadline),
            },
            false => Run::failed("ran out of time: the hooks before it used up their share of the call".into()),
        };
        let mut run = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Run::failed(panic_message(&panic)));
        let reviewed =
            run.answer.clone().and_then(|answer| Ok(script::review(hook, &self.environment, &run.trace, answer)?));
        let allowed = reviewed.and_then(|answer| Ok(powers::allow(hook, event, answer)?));
        let (mut answer, rewritten) = allowed.unwrap_or_else(|failure| {
            let answer = failure::of_hook(hook, event, &failure, &run);
            run.answer = Err(failure);
            (answer, None)
        });
        refusals::weigh(hook, event, &self.environment.state, &run.trace.of_programs, &mut answer);
        answer.messages.extend(self.sandbox.plugins.staleness(hook).map(|notice| text::labelled(&hook.name, &notice)));
        // A hook that failed, or was killed, has not had its turn.
        if let Some(turn) = turn.filter(|_| run.answer.is_ok()) {
            turn.use_up();
        }
        if hook.mode == Mode::Enforce && !hook.background {
            if event.kind().role == Role::Stop {
                stops::limit(hook, event, &self.environment.state, &mut answer);
            }
            so_far.answer.merge(answer.clone());
            // Later hooks get what the model gets, and so nothing of an output that could not be masked.
            let withheld = (answer.output == Some(Output::Withheld)).then(|| powers::without_output(event)).flatten();
            if let Some(rewritten) = rewritten.or(withheld) {
                so_far.event = rewritten;
            }
        }
        Outcome::Ran { run: Box::new(run), answer }
    }

    fn without_running(&self, hook: &Hook, so_far: &Judgement) -> Option<Outcome> {
        let event = &so_far.event;
        // Only on a guarded action does a deny undo anything, so elsewhere a lower layer cannot silence a higher.
        let is_silenced =
            |step: &Step| step.denies() && (event.kind().role == Role::Guarded || step.hook.layer <= hook.layer);
        if let Some(reason) = hook.reason_to_skip(event) {
            Some(Outcome::Skipped(reason))
        } else if so_far.answer.verdict.is_deny()
            && !failure::outlasts_deny(hook, event)
            && !hook.background
            && so_far.steps.iter().any(is_silenced)
        {
            Some(Outcome::Skipped("an earlier hook denied"))
        } else if self.phase == Phase::Reply && hook.background {
            Some(Outcome::Deferred)
        } else if self.phase == Phase::Background && !hook.background {
            Some(Outcome::Skipped("it ran before the reply"))
        } else {
            None
        }
    }
}
