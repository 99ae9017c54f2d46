//! In which order the hooks of an event run, which of them may overlap, and how they share the call's time.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::output;
use crate::capability::Environment;
use crate::model::{Event, Hook, Layer, Mode, Power, Source, StateGrant, paths};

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

pub fn may_change_event(hook: &Hook) -> bool {
    hook.may(Power::Rewrite) || output::may_withhold(hook)
}

/// Whether `hook` waits for the end of an `earlier` one, since one of them could see what the other changes.
pub fn must_follow(hook: &Hook, earlier: &Hook, environment: &Environment) -> bool {
    let shares_state = hook.grants.state != StateGrant::None && hook.state_id() == earlier.state_id();
    may_change_event(earlier)
        || hook.grants.unconfined
        || earlier.grants.unconfined
        || shares_state
        || writes_within_reach(earlier, hook, environment)
        || writes_within_reach(hook, earlier, environment)
}

/// Whether the `write` grant of `writer` has files in common with the grants of `other`.
fn writes_within_reach(writer: &Hook, other: &Hook, environment: &Environment) -> bool {
    let absolute =
        |written: &String| paths::normal(&paths::absolute(written, &environment.root, &environment.folders.home));
    let mut reached: Vec<PathBuf> = other.grants.read.iter().chain(&other.grants.write).map(absolute).collect();
    if matches!(other.source, Source::Command(_)) {
        reached.push(environment.root.clone());
    }
    let mut written = writer.grants.write.iter().map(absolute);
    written.any(|written| reached.iter().any(|reached| reached.starts_with(&written) || written.starts_with(reached)))
}

/// The time that all hooks of a call have together.
#[derive(Clone, Copy)]
pub struct CallTime {
    pub start: Instant,
    pub end: Instant,
}

impl CallTime {
    /// When the hook at `index` must end. It leaves the hooks of a higher layer that are still to run the longest of
    /// their time limits, though a user's hook always gets two thirds of the call and a project's one third.
    pub fn deadline_of(self, hooks: &[Arc<Hook>], index: usize, event: &Event, has_later_events: bool) -> Instant {
        let hook = &hooks[index];
        // A later event may be another tool's, and a rewrite may make an `if` match.
        let is_to_run = |(place, other): &(usize, &Arc<Hook>)| {
            other.mode != Mode::Off
                && other.hears(event.name())
                && (has_later_events || *place > index && other.matches(event))
        };
        let higher = hooks.iter().enumerate().filter(|(_, other)| other.layer < hook.layer && !other.background);
        let needed = higher.filter(is_to_run).map(|(_, other)| other.budget(0).time).max().unwrap_or(Duration::ZERO);
        let third = self.end.saturating_duration_since(self.start) / 3;
        self.end - needed.min(if hook.layer == Layer::Project { 2 * third } else { third })
    }
}
