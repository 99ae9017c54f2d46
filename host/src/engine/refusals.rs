//! What comes of the refusals that a native program met. It cannot tell one from any other error, and often goes on.

use super::failure::SHOWN_REFUSALS;
use crate::model::{Answer, Digest, Event, Hook, Refusal, Refused, Role, Verdict, text};
use crate::store::StateStore;

/// A guard that passes after a refusal has not really judged, so the user is asked. Of others the user hears once a
/// session.
pub fn weigh(hook: &Hook, event: &Event, state: &StateStore, refusals: &[Refusal], answer: &mut Answer) {
    if refusals.is_empty() {
        return;
    }
    let has_passed = matches!(answer.verdict, Verdict::Pass | Verdict::Approve(_));
    let is_awaited = event.kind().role == Role::Guarded && !hook.background;
    if is_awaited && has_passed && refusals.iter().any(|refusal| calls_for_asking(refusal, event)) {
        let reason = format!("It had no objection, but was not free to judge. {}", listed(refusals.iter()));
        answer.verdict = Verdict::Ask(text::labelled(&hook.name, &reason));
    }
    tell(hook, event, state, refusals, answer);
}

/// Tells the user of each refusal once a session.
pub fn tell(hook: &Hook, event: &Event, state: &StateStore, refusals: &[Refusal], answer: &mut Answer) {
    let is_news = |refusal: &&Refusal| {
        let subject = refusal.wanted.as_ref().map_or(&refusal.target, |wanted| &wanted.line);
        let mark = format!("{}.told", Digest::of(format!("{} {subject}", hook.id()).as_bytes()).short());
        state.mark(&event.session_id(), &mark).unwrap_or(true)
    };
    let news: Vec<_> = refusals.iter().filter(is_news).collect();
    if news.is_empty() {
        return;
    }
    let message = text::labelled(&hook.name, &listed(news.into_iter()));
    if !event.kind().shows_messages() && !hook.background {
        // If it cannot be kept for a later reply, the log still has it.
        let _ = state.leave_notice(&message);
    }
    answer.messages.push(message);
}

fn calls_for_asking(refusal: &Refusal, event: &Event) -> bool {
    match refusal.access {
        // Being ended afterwards, or losing an approval, takes nothing from what a hook saw.
        Refused::Detach | Refused::Power => false,
        // This is known only from the script's text, which is too little to block a prompt on.
        Refused::Env => event.tool_name().is_some(),
        _ => true,
    }
}

fn listed<'a>(refusals: impl ExactSizeIterator<Item = &'a Refusal>) -> String {
    let more = refusals.len().saturating_sub(SHOWN_REFUSALS);
    let one_line = |refusal: &Refusal| format!("It {refusal}.").replace('\n', "⏎");
    let mut lines: Vec<_> = refusals.take(SHOWN_REFUSALS).map(one_line).collect();
    lines.extend((more > 0).then(|| format!("`hookcell log` has {more} more.")));
    lines.join("\n")
}
