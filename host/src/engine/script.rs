//! What holds only for a plugin made from a script, which was written with no sandbox in mind.

use super::failure::SHOWN_REFUSALS;
use crate::capability::{Environment, Trace};
use crate::model::{Answer, Hook, Verdict};

/// Scripts swallow errors, so one that has no objection may never have seen what it was to judge. An error is a
/// failure of the hook.
pub fn review(hook: &Hook, environment: &Environment, trace: &Trace, mut answer: Answer) -> Result<Answer, String> {
    if hook.script().is_none() {
        return Ok(answer);
    }
    let objects = matches!(answer.verdict, Verdict::Ask(_) | Verdict::Deny(_)) || answer.halt.is_some();
    if let Some(lack) = trace.lack(environment).filter(|_| !objects) {
        return Err(format!("it had no objection, but {lack}"));
    }
    answer.messages.extend(trace.refusals.iter().rev().take(SHOWN_REFUSALS).map(ToString::to_string));
    Ok(answer)
}
