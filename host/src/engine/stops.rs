//! Keeps a hook from holding the agent in a loop. The agent's own cap starts again at each tool call.

use crate::model::{Answer, Digest, Event, Hook, Verdict, text};
use crate::store::StateStore;

/// Counts an answer that would keep the agent working, and makes it a pass once the hook has had its turns.
pub fn limit(hook: &Hook, event: &Event, state: &StateStore, answer: &mut Answer) {
    if !answer.verdict.is_deny() && answer.context.is_empty() {
        return;
    }
    let (session, prompt) = (event.session_id(), event.text(&["prompt_id"]));
    let counter =
        format!("{}.{}.stops", hook.id(), Digest::of(prompt.as_deref().unwrap_or_default().as_bytes()).short());
    // Without an id, a new prompt shows only in that no hook has held the agent yet.
    if prompt.is_none() && event.field(&["stop_hook_active"]).as_deref() == Some("false") {
        let _ = state.unmark(&session, &counter);
    }
    let allowed = hook.budget(0).stops;
    let why = match state.count(&session, &counter) {
        Ok(count) if count <= allowed.into() => return,
        Ok(_) => format!("has kept the agent working {allowed} times for this prompt (`limits.stops`)"),
        Err(error) => {
            format!("cannot count how often it kept the agent working ({}: {error})", state.folder.display())
        }
    };
    answer.messages.push(text::message(&format!("{why}, so the agent stops.")));
    answer.messages.extend(answer.verdict.reason().map(String::from));
    answer.verdict = Verdict::Pass;
    answer.context.clear();
}
