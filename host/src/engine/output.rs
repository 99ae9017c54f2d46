//! Every decision on whether the model gets a tool's output.
//!
//! A hook that masks secrets is of no use if the output goes through whenever the hook, or hookcell, has failed.

use std::sync::Arc;

use super::Judgement;
use crate::model::{Answer, Event, Hook, OnError, Output, Power, shape};
use crate::sandbox::{Blame, Failure, Run};

/// The one event on which an agent lets a hook replace the output.
const EVENT: &str = "PostToolUse";

/// What becomes of the output if hookcell itself cannot finish the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputPolicy {
    Show,
    Withhold,
}

impl OutputPolicy {
    /// Where a config cannot be read, it may name a hook that masks.
    pub const UNKNOWN_HOOKS: Self = Self::Withhold;

    /// Without `events`, a hook that masks the output of any tool counts.
    pub(super) fn of(hooks: &[Arc<Hook>], events: Option<&[Event]>) -> Self {
        let applies = |hook: &Hook| match events {
            Some(events) => events.iter().any(|event| event.name() == EVENT && hook.reason_to_skip(event).is_none()),
            None => hook.hears(EVENT),
        };
        if hooks.iter().any(|hook| is_required(hook) && applies(hook)) { Self::Withhold } else { Self::Show }
    }

    pub fn withholds_on(self, event_name: &str) -> bool {
        self == Self::Withhold && event_name == EVENT
    }
}

/// What one hook's failure does to the output.
pub(super) enum Fate {
    Unaffected,
    /// Its `on-error` says that no output may pass unchecked, or it was not given its time.
    WithheldUnchecked,
    /// It had found something to mask, so `on-error` does not matter.
    WithheldUnmasked,
    /// It had found something to mask, but has no say over the output.
    ShownUnmasked,
}

/// `run` still has the answer that the plugin gave, if it gave one.
pub(super) fn fate_after_failure(hook: &Hook, event: &Event, failure: &Failure, run: &Run) -> Fate {
    let has_found_something = run.answer.as_ref().is_ok_and(|given| given.output.is_some());
    if event.name() != EVENT || !hook.decides() {
        Fate::Unaffected
    } else if is_required(hook) || failure.blame == Blame::CallsTime && hook.may(Power::Rewrite) {
        Fate::WithheldUnchecked
    } else if !has_found_something {
        Fate::Unaffected
    } else if may_withhold(hook) {
        Fate::WithheldUnmasked
    } else {
        Fate::ShownUnmasked
    }
}

/// A deny after a tool does not hide its output, so a hook that masks must still run.
pub(super) fn must_be_seen_by(hook: &Hook, event: &Event) -> bool {
    event.name() == EVENT && hook.decides() && may_withhold(hook)
}

/// The event for the later hooks, if `answer` withholds the output: they get no more than the model does.
pub(super) fn event_after(answer: &Answer, event: &Event) -> Option<Event> {
    if answer.output != Some(Output::Withheld) {
        return None;
    }
    event.with_field("tool_response", &shape::withheld(event).to_string()).ok()
}

/// The next event of the same call. What the agent sent is left out of it once a hook has masked the output in that.
pub(super) fn next_event(earlier: &[Judgement], event: &Event) -> Event {
    let is_masked = earlier.iter().any(|judgement| judgement.answer.output.is_some());
    if is_masked { event.clone().without_original() } else { event.clone() }
}

/// The one output of a call that came to several events.
pub(super) fn of_call(each: &[Judgement]) -> Option<Output> {
    let mut outputs = each.iter().filter_map(|judgement| judgement.answer.output.as_ref());
    if outputs.clone().any(|output| *output == Output::Withheld) {
        Some(Output::Withheld)
    } else {
        outputs.next().cloned()
    }
}

/// Whether no output may reach the model that this hook has not seen.
fn is_required(hook: &Hook) -> bool {
    hook.decides() && hook.may(Power::Rewrite) && hook.on_error == OnError::Block
}

/// True if the hook has `rewrite`. Also true for a bundled plugin that asks for it, so that a `redact` which is set up
/// wrong withholds and does not leak.
pub(super) fn may_withhold(hook: &Hook) -> bool {
    let asks = hook.manifest().is_some_and(|manifest| manifest.grant.powers.contains(&Power::Rewrite));
    hook.may(Power::Rewrite) || hook.source.is_builtin() && asks
}
