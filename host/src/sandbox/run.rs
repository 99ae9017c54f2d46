use std::time::Duration;

use crate::capability::{Printed, Trace};
use crate::model::Answer;

/// What came of a call.
#[derive(Debug)]
pub struct Run {
    /// As the plugin gave it, before its powers are checked.
    pub answer: Result<Answer, Failure>,
    pub time: Duration,
    pub fuel: u64,
    pub memory: u64,
    pub printed: Printed,
    pub trace: Trace,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub cause: String,
    pub blame: Blame,
    /// The guest's functions at a crash, innermost first, if it has their names.
    pub frames: Vec<String>,
}

/// Whose failure it is. The hook's `on-error` speaks only of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blame {
    #[default]
    Hook,
    /// Perhaps nobody's: a program that can only say "failed" may have meant exit code 2.
    UnclearExit,
    /// hookcell's: the call's time was over before the hook had had its own.
    CallsTime,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }
}

impl Run {
    /// One that used nothing and printed nothing.
    pub fn with(answer: Result<Answer, Failure>) -> Self {
        Self { answer, time: Duration::ZERO, fuel: 0, memory: 0, printed: Printed::default(), trace: Trace::default() }
    }

    pub fn failed(cause: String) -> Self {
        Self::with(Err(cause.into()))
    }
}
