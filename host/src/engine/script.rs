//! What holds only for a plugin made from a script, which was written with no sandbox in mind.

use super::refusals::MAX_SHOWN;
use crate::capability::{Environment, Trace};
use crate::model::{Answer, Hook};

/// Scripts swallow errors, so one that has no objection may never have seen what it was to judge. An error is a
/// failure of the hook.
pub fn review(hook: &Hook, environment: &Environment, trace: &Trace, mut answer: Answer) -> Result<Answer, String> {
    if hook.script().is_none() {
        return Ok(answer);
    }
    let objects = answer.verdict.objects() || answer.halt.is_some();
    if !objects && let Some(refusal) = trace.first_that_matters(&environment.root, &environment.folders.home) {
        return Err(format!("it had no objection, but {refusal}"));
    }
    answer.messages.extend(trace.refusals.iter().rev().take(MAX_SHOWN).map(ToString::to_string));
    Ok(answer)
}
