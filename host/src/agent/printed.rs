//! The JSON of a reply.

use serde::Serialize;
use serde_json::value::RawValue;

use super::Reply;
use super::fields::RawObject;
use crate::model::Verdict;

/// An object of the members that have a value. A null would void the answer in some agents.
#[derive(Default, Serialize)]
pub struct Printed(RawObject);

impl Printed {
    pub fn with(self, key: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |printed, value| Self(printed.0.with(key, value)))
    }

    /// Adds lines as one text, if there are any.
    pub fn with_lines(self, key: &str, lines: &[String]) -> Self {
        self.with(key, (!lines.is_empty()).then(|| lines.join("\n")))
    }

    pub fn with_json(self, key: &str, json: Option<&str>) -> Self {
        self.with(key, json.and_then(|json| serde_json::from_str::<&RawValue>(json).ok()))
    }

    pub fn with_block(self, reason: Option<&str>) -> Self {
        self.with("decision", reason.and(Some("block"))).with("reason", reason)
    }

    pub fn with_halt(self, reason: Option<&str>) -> Self {
        self.with("continue", reason.and(Some(false))).with("stopReason", reason)
    }

    pub fn with_permission(self, verdict: &Verdict) -> Self {
        let decision = if let Verdict::Approve(_) = verdict { "allow" } else { verdict.name() };
        self.with("permissionDecision", verdict.reason().and(Some(decision)))
            .with("permissionDecisionReason", verdict.reason())
    }

    /// Adds the members that only this event has, if there are any.
    pub fn with_specific(self, event_name: &str, specific: Self) -> Self {
        self.with("hookSpecificOutput", specific.unless_empty().map(|it| it.with("hookEventName", Some(event_name))))
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }

    /// Exit code 0: after any other, some agents skip the JSON.
    pub fn reply(self) -> Reply {
        Reply { stdout: self.unless_empty().map(|it| it.0.json() + "\n").unwrap_or_default(), ..Reply::default() }
    }
}
