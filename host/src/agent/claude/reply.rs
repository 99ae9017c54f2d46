//! An answer as the exit code and JSON that Claude Code acts on.

use serde_json::json;

use crate::agent::Reply;
use crate::agent::printed::Printed;
use crate::model::{Answer, Event, Output, Verdict, shape};

/// An output can be replaced only in its own shape, which an unreadable event does not show.
const CANNOT_REPLACE: &str =
    "[hookcell] The turn ends, as this output cannot be replaced. The next prompt sends it, unless you rewind first.";

/// The reply to the event called `name`, which is empty if unknown. `event` is `None` if it could not be read.
pub fn reply(name: &str, event: Option<&Event>, answer: &Answer) -> Reply {
    let mut messages = answer.messages.clone();
    let halt = answer.halt.as_deref().or((answer.output.is_some() && event.is_none()).then_some(CANNOT_REPLACE));
    let mut printed = Printed::default().with_halt(halt);
    let mut specific = Printed::default()
        .with_lines("additionalContext", &answer.context)
        .with_json("updatedInput", answer.input.as_deref().filter(|_| !answer.verdict.is_deny()));
    match &answer.output {
        Some(Output::Replaced(json)) => specific = specific.with_json("updatedToolOutput", Some(json)),
        Some(Output::Withheld) => specific = specific.with("updatedToolOutput", event.map(shape::withheld)),
        None => {}
    }

    let mut blocked = None;
    match (name, &answer.verdict) {
        ("PreToolUse", verdict) => (specific, blocked) = (specific.with_permission(verdict), verdict.denial()),
        (_, Verdict::Pass | Verdict::Approve(_)) => {}
        // Exit code 2 is ignored here.
        ("PermissionRequest", Verdict::Deny(reason)) => {
            let decision = json!({ "behavior": "deny", "message": reason, "interrupt": answer.halt.is_some() });
            specific = specific.with("decision", Some(decision));
        }
        // The agent is about to ask anyway.
        ("PermissionRequest", Verdict::Ask(reason)) => messages.push(reason.clone()),
        // No other event can ask, so there an ask blocks too.
        (_, verdict) => (printed, blocked) = (printed.with_block(verdict.reason()), verdict.reason()),
    }
    let reply = printed.with_lines("systemMessage", &messages).with_specific(name, specific).reply();
    match blocked {
        Some(reason) => Reply { stderr: format!("{reason}\n"), exit_code: 2, ..reply },
        None => reply,
    }
}
