//! What the hooks made of a call, with the part that each had in it.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{Answer, Event, EventKind, Hook, Mode};
use crate::sandbox::Run;

/// What a call is judged for, which decides which of its hooks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The hooks that the agent waits for.
    Reply,
    /// The others, after the reply.
    Background,
    /// All of them, for a person who wants to see. Nothing is logged.
    Trial,
}

impl Phase {
    /// The time that all hooks of a call have together, compiling included.
    pub fn time(self, kind: EventKind) -> Duration {
        match self {
            // The margin is for the reply, which must arrive before the agent gives up on it.
            Self::Reply | Self::Trial => kind.timeout() - Duration::from_secs(8),
            Self::Background => Duration::from_secs(610),
        }
    }
}

/// A call may come to several events, as a patch of several files does. The agent gets one answer.
#[derive(Debug)]
pub struct Judgements {
    pub answer: Answer,
    /// In the order of the events. They end at the one that blocks the call.
    pub each: Vec<Judgement>,
}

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

#[derive(Debug)]
pub enum Outcome {
    Skipped(&'static str),
    /// It applies, and is left to run after the reply.
    Deferred,
    /// It ran while an earlier hook was waiting, which then denied. Its answer does not count.
    Dropped(Box<Run>),
    Ran {
        run: Box<Run>,
        /// What the run comes to under the hook's powers and failure policy. Its texts are safe to show, and do not
        /// have the hook's name yet.
        answer: Answer,
    },
}

impl Step {
    /// The hook's answer as the user would read it, if the hook ran.
    pub fn labelled_answer(&self) -> Option<Answer> {
        let Outcome::Ran { answer, .. } = &self.outcome else { return None };
        Some(answer.clone().said_by(&self.hook.name))
    }

    pub(super) fn denies(&self) -> bool {
        self.hook.mode == Mode::Enforce
            && matches!(&self.outcome, Outcome::Ran { answer, .. } if answer.verdict.is_deny())
    }
}
