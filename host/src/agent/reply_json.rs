//! The JSON of a reply.

use serde::Serialize;
use serde_json::value::RawValue;

use super::raw_object::RawObject;
use crate::model::{Reply, Verdict};

/// An object of the members that have a value. A null would void the answer in some agents.
#[derive(Default, Serialize)]
pub struct ReplyJson(RawObject);

impl ReplyJson {
    pub fn with(self, key: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => Self(self.0.with(key, value)),
            None => self,
        }
    }

    /// Adds lines as one text, if there are any.
    pub fn with_lines(self, key: &str, lines: &[String]) -> Self {
        self.with(key, (!lines.is_empty()).then(|| lines.join("\n")))
    }

    pub fn with_json(self, key: &str, json: Option<&str>) -> Self {
        self.with(key, json.and_then(|json| serde_json::from_str::<&RawValue>(json).ok()))
    }

    pub fn with_block(self, reason: Option<&str>) -> Self {
        let Some(reason) = reason else { return self };
        Self(self.0.with("decision", "block").with("reason", reason))
    }

    pub fn with_halt(self, reason: Option<&str>) -> Self {
        let Some(reason) = reason else { return self };
        Self(self.0.with("continue", false).with("stopReason", reason))
    }

    pub fn with_permission(self, verdict: &Verdict) -> Self {
        let Some(reason) = verdict.reason() else { return self };
        let decision = if let Verdict::Approve(_) = verdict { "allow" } else { verdict.name() };
        Self(self.0.with("permissionDecision", decision).with("permissionDecisionReason", reason))
    }

    /// Adds the members that only this event has, if there are any.
    pub fn with_specific(self, event_name: &str, specific: Self) -> Self {
        self.with("hookSpecificOutput", specific.unless_empty().map(|it| it.with("hookEventName", Some(event_name))))
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }

    pub fn reply(self) -> Reply {
        Reply { stdout: self.unless_empty().map(|it| it.0.json() + "\n").unwrap_or_default(), ..Reply::default() }
    }
}

impl Reply {
    /// Blocks by exit code too, if there is a `reason`. A shell's start-up file may have printed before hookcell
    /// started, and the agent then finds no JSON in stdout.
    pub(super) fn blocking(self, reason: Option<&str>) -> Self {
        let Some(reason) = reason else { return self };
        Self { stderr: format!("{reason}\n"), exit_code: 2, ..self }
    }
}

/// Copilot and Cursor call Claude Code's entries too, so a deny for an unknown caller or event has all their keys.
/// Claude Code ignores the others, and Codex reads only stderr after exit code 2.
pub fn deny_for_any_agent(reply: Reply, verdict: &Verdict) -> Reply {
    let (Verdict::Deny(reason), Ok(json)) = (verdict, RawObject::parse(&reply.stdout)) else { return reply };
    let json = match reply.exit_code {
        0 => json.with("behavior", "deny").with("message", reason),
        _ => json
            .with("decision", "block")
            .with("reason", reason)
            .with("permissionDecision", "deny")
            .with("permissionDecisionReason", reason)
            .with("permission", "deny")
            .with("user_message", reason)
            .with("agent_message", reason),
    };
    Reply { stdout: json.json() + "\n", ..reply }
}
