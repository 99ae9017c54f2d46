//! What comes of the refusals that a native program met. It cannot tell one from any other error, and often goes on.

use crate::model::{Answer, Digest, Event, Hook, Refusal, Refused, Verdict, text};
use crate::store::StateStore;

/// The log has the rest.
pub(super) const MAX_SHOWN: usize = 3;

/// A guard that passes after a refusal has not really judged, so the user is asked. Of others the user hears once a
/// session.
pub fn weigh(hook: &Hook, event: &Event, state: &StateStore, refusals: &[Refusal], answer: &mut Answer) {
    if refusals.is_empty() {
        return;
    }
    if hook.guards(event)
        && !answer.verdict.objects()
        && refusals.iter().any(|refusal| calls_for_asking(refusal, event))
    {
        let reason = format!("It had no objection, but was not free to judge. {}", listed(refusals.iter()));
        answer.verdict = Verdict::Ask(text::message(&reason));
    }
    tell(hook, event, state, refusals, answer);
}

/// Tells the user of each refusal once a session.
pub fn tell(hook: &Hook, event: &Event, state: &StateStore, refusals: &[Refusal], answer: &mut Answer) {
    let is_news = |refusal: &&Refusal| {
        let subject =
            refusal.remedy.as_ref().map_or_else(|| refusal.subject.to_string(), |remedy| remedy.wanted().line);
        let mark = format!("{}.told", Digest::of(format!("{} {subject}", hook.id()).as_bytes()).short());
        state.mark(&event.session_id(), &mark).unwrap_or(true)
    };
    let news: Vec<_> = refusals.iter().filter(is_news).collect();
    if news.is_empty() {
        return;
    }
    let message = text::message(&listed(news.into_iter()));
    if !event.kind().shows_messages() && !hook.background {
        // If it cannot be kept for a later reply, the log still has it.
        let _ = state.leave_notice(&text::labelled(&hook.name, &message));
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
    let more = refusals.len().saturating_sub(MAX_SHOWN);
    let mut lines: Vec<_> = refusals.take(MAX_SHOWN).map(|refusal| format!("It {refusal}.")).collect();
    lines.extend((more > 0).then(|| format!("`hookcell log` has {more} more.")));
    lines.join("\n")
}
