use serde_json::Value;

use crate::bindings::hookcell::plugin::effects;
use crate::bindings::{self};

/// What a hook thinks of the event. The text is the reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Decision {
    #[default]
    Pass,
    Ask(String),
    Deny(String),
    Approve(String),
}

/// A hook's whole answer: a [`Decision`], and any effects beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Verdict {
    pub decision: Decision,
    pub messages: Vec<String>,
    pub context: Vec<String>,
    /// The JSON that replaces the tool's input.
    pub input: Option<String>,
    /// The JSON that replaces the tool's output.
    pub output: Option<String>,
    pub halt: Option<String>,
}

impl Verdict {
    /// No objection. This is not approval: the agent's own permission checks still apply.
    pub fn pass() -> Self {
        Self::default()
    }

    /// The user decides. Where the agent cannot ask, a guarded action is denied.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Ask(reason.into()), ..Self::default() }
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Deny(reason.into()), ..Self::default() }
    }

    /// Skips the agent's permission prompt on PreToolUse. Needs the `approve` power.
    pub fn approve(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Approve(reason.into()), ..Self::default() }
    }

    /// Shows text to the user, never to the model.
    pub fn tell_user(mut self, text: impl Into<String>) -> Self {
        self.messages.push(text.into());
        self
    }

    /// Gives text to the model. Needs the `context` power.
    pub fn add_context(mut self, text: impl Into<String>) -> Self {
        self.context.push(text.into());
        self
    }

    /// Replaces the whole `tool_input` on PreToolUse. Needs the `rewrite` power.
    pub fn rewrite_input(self, input: &Value) -> Self {
        Self { input: Some(input.to_string()), ..self }
    }

    /// Replaces `tool_response`, in the same shape, on PostToolUse. Needs the `rewrite` power.
    pub fn rewrite_output(self, output: &Value) -> Self {
        Self { output: Some(output.to_string()), ..self }
    }

    /// Ends the agent's turn, and denies a guarded action. Without the `halt` power it does only the latter.
    pub fn halt(self, reason: impl Into<String>) -> Self {
        Self { halt: Some(reason.into()), ..self }
    }

    pub fn is_pass(&self) -> bool {
        self.decision == Decision::Pass
    }

    pub fn is_ask(&self) -> bool {
        matches!(self.decision, Decision::Ask(_))
    }

    pub fn is_deny(&self) -> bool {
        matches!(self.decision, Decision::Deny(_))
    }

    pub fn reason(&self) -> Option<&str> {
        match &self.decision {
            Decision::Pass => None,
            Decision::Ask(reason) | Decision::Deny(reason) | Decision::Approve(reason) => Some(reason),
        }
    }

    /// Hands the effects to the host, and leaves the decision to return.
    pub(crate) fn deliver(self) -> bindings::Verdict {
        self.messages.iter().for_each(|text| effects::tell_user(text));
        self.context.iter().for_each(|text| effects::add_context(text));
        self.input.iter().for_each(|json| effects::rewrite_input(json));
        self.output.iter().for_each(|json| effects::rewrite_output(json));
        self.halt.iter().for_each(|reason| effects::halt(reason));
        match self.decision {
            Decision::Pass => bindings::Verdict::Pass,
            Decision::Ask(reason) => bindings::Verdict::Ask(reason),
            Decision::Deny(reason) => bindings::Verdict::Deny(reason),
            Decision::Approve(reason) => bindings::Verdict::Approve(reason),
        }
    }
}
