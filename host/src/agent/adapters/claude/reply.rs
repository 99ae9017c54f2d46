//! An answer as the exit code and JSON that Claude Code acts on.

use serde_json::json;

use crate::agent::question::Question;
use crate::agent::reply_json::ReplyJson;
use crate::model::{Answer, Output, Reply, Verdict, shape};

/// An output can be replaced only in its own shape, which an unreadable event does not show.
const CANNOT_REPLACE: &str =
    "[hookcell] The turn ends, as this output cannot be replaced. The next prompt sends it, unless you rewind first.";

pub fn reply(question: &Question, answer: &Answer) -> Reply {
    let Question { event_name: name, event, .. } = *question;
    let mut messages = answer.messages.clone();
    let cannot_replace = answer.output.is_some() && event.is_none();
    let mut top = ReplyJson::default().with_halt(answer.halt.as_deref().or(cannot_replace.then_some(CANNOT_REPLACE)));
    let mut specific = ReplyJson::default().with_lines("additionalContext", &answer.context);
    if !answer.verdict.is_deny() {
        specific = specific.with_json("updatedInput", answer.input.as_deref());
    }
    match &answer.output {
        Some(Output::Replaced(json)) => specific = specific.with_json("updatedToolOutput", Some(json)),
        Some(Output::Withheld) => specific = specific.with("updatedToolOutput", event.map(shape::withheld)),
        None => {}
    }

    let mut blocked = None;
    match (name, &answer.verdict) {
        ("PreToolUse", verdict) => {
            specific = specific.with_permission(verdict);
            blocked = verdict.denial();
        }
        (_, Verdict::Pass | Verdict::Approve(_)) => {}
        // Exit code 2 is ignored here.
        ("PermissionRequest", Verdict::Deny(reason)) => {
            let decision = json!({ "behavior": "deny", "message": reason, "interrupt": answer.halt.is_some() });
            specific = specific.with("decision", Some(decision));
        }
        // The agent is about to ask anyway.
        ("PermissionRequest", Verdict::Ask(reason)) => messages.push(reason.clone()),
        // No other event can ask, so there an ask blocks too.
        (_, verdict) => {
            blocked = verdict.reason();
            top = top.with_block(blocked);
        }
    }
    top.with_lines("systemMessage", &messages).with_specific(name, specific).reply().blocking(blocked)
}
