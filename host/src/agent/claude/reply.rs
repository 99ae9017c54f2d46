//! An answer as the exit code and JSON that Claude Code acts on. A null anywhere would void all of it.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::agent::Reply;
use crate::hook::{Answer, Event, Output, Verdict, shape};

/// An output can be replaced only in its own shape, which an unreadable event does not show.
const CANNOT_REPLACE: &str =
    "[hookcell] The turn ends, as this output cannot be replaced. The next prompt sends it, unless you rewind first.";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Printed<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#continue: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
    #[serde(skip_serializing_if = "Specific::is_empty")]
    hook_specific_output: Specific<'a>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_tool_output: Option<Box<RawValue>>,
}

impl Specific<'_> {
    fn is_empty(&self) -> bool {
        self.permission_decision.is_none()
            && self.decision.is_none()
            && self.additional_context.is_empty()
            && self.updated_input.is_none()
            && self.updated_tool_output.is_none()
    }
}

/// The reply to the event called `name`, which is empty if unknown. `event` is `None` if it could not be read.
pub fn reply(name: &str, event: Option<&Event>, answer: &Answer) -> Reply {
    let mut messages = answer.messages.clone();
    let halt = answer.halt.as_deref().or((answer.output.is_some() && event.is_none()).then_some(CANNOT_REPLACE));
    let mut printed = Printed { r#continue: halt.and(Some(false)), stop_reason: halt, ..Printed::default() };
    let specific = &mut printed.hook_specific_output;
    specific.hook_event_name = name;
    specific.additional_context = answer.context.join("\n");
    specific.updated_input =
        answer.input.as_deref().filter(|_| !answer.verdict.is_deny()).and_then(|json| serde_json::from_str(json).ok());
    specific.updated_tool_output = match &answer.output {
        Some(Output::Replaced(json)) => RawValue::from_string(json.clone()).ok(),
        Some(Output::Withheld) => event.and_then(|event| to_raw_value(&shape::withheld(event)).ok()),
        None => None,
    };

    let mut blocked = None;
    match (name, &answer.verdict) {
        (_, Verdict::Pass) => {}
        ("PreToolUse", verdict) => {
            specific.permission_decision =
                Some(if let Verdict::Approve(_) = verdict { "allow" } else { verdict.name() });
            specific.permission_decision_reason = verdict.reason();
            blocked = verdict.reason().filter(|_| verdict.is_deny());
        }
        // Exit code 2 is ignored here.
        ("PermissionRequest", Verdict::Deny(reason)) => {
            specific.decision =
                Some(json!({ "behavior": "deny", "message": reason, "interrupt": answer.halt.is_some() }));
        }
        // The agent is about to ask anyway.
        ("PermissionRequest", Verdict::Ask(reason)) => messages.push(reason.clone()),
        // No other event can ask, so there an ask blocks too.
        (_, Verdict::Deny(reason) | Verdict::Ask(reason)) => {
            (printed.decision, printed.reason, blocked) = (Some("block"), Some(reason.as_str()), Some(reason.as_str()));
        }
        (_, Verdict::Approve(_)) => {}
    }
    printed.system_message = messages.join("\n");

    let json = serde_json::to_string(&printed).unwrap_or_default();
    Reply {
        stdout: if json == "{}" { String::new() } else { json + "\n" },
        stderr: blocked.map(|reason| format!("{reason}\n")).unwrap_or_default(),
        exit_code: if blocked.is_some() { 2 } else { 0 },
    }
}
