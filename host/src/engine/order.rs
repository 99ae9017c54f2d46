//! In which order the hooks of an event run, and how they share the call's time.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

use crate::model::{Hook, Layer, Mode, Power};

/// Rewriters go first, the highest layer last, so that every other hook judges what will really happen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum RunOrder {
    Rewriter(Reverse<Layer>),
    Other { layer: Layer, background: bool },
}

impl RunOrder {
    pub fn of(hook: &Hook) -> Self {
        if hook.may(Power::Rewrite) {
            Self::Rewriter(Reverse(hook.layer))
        } else {
            Self::Other { layer: hook.layer, background: hook.background }
        }
    }
}

/// The time that all hooks of a call have together.
#[derive(Clone, Copy)]
pub struct CallTime {
    pub start: Instant,
    pub end: Instant,
}

impl CallTime {
    /// A layer that runs before a higher one leaves that a third of the time.
    pub fn deadline_of(self, hook: &Hook, still_to_run: &[Arc<Hook>]) -> Instant {
        if !still_to_run.iter().any(|later| later.layer < hook.layer && later.mode != Mode::Off) {
            return self.end;
        }
        let thirds = if hook.layer == Layer::Project { 1 } else { 2 };
        self.start + self.end.saturating_duration_since(self.start) * thirds / 3
    }
}
