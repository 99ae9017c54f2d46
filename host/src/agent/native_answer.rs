//! The JSON that a native hook printed, in any agent's keys. What is not taken out stays as it was written.

use super::raw_object::RawObject;
use crate::model::{Reply, mend_surrogates, plain};

const SPECIFIC: &str = "hookSpecificOutput";
/// The keys whose value may approve, at the top or among the event's own.
const DECISIONS: [&str; 5] = ["permissionDecision", "decision", "permission", "behavior", "action"];
const APPROVALS: [&str; 3] = ["allow", "approve", "accept"];
const OBJECTIONS: [&str; 4] = ["deny", "block", "ask", "defer"];
const NEW_INPUTS: [&str; 4] = ["updatedInput", "tool_input", "modifiedArgs", "updated_input"];
/// The other ways to change what runs, or what the model learns from a tool.
const REWRITES: [&str; 5] =
    ["updatedToolOutput", "updatedMCPToolOutput", "modifiedResult", "updated_mcp_tool_output", "tailToolCallRequest"];

#[derive(Default)]
pub struct NativeAnswer {
    top: RawObject,
    specific: RawObject,
}

impl NativeAnswer {
    /// `None` for what no agent takes for JSON.
    pub fn parse(stdout: &[u8]) -> Option<Self> {
        let mut stdout = stdout.to_vec();
        mend_surrogates(&mut stdout);
        let text = String::from_utf8_lossy(&stdout);
        let top = RawObject::parse(text.trim_matches(is_blank)).ok()?;
        Some(Self { specific: top.object(SPECIFIC).unwrap_or_default(), top })
    }

    /// An answer with these members, and none for one event alone.
    pub(super) fn of(top: RawObject) -> Self {
        Self { top, specific: RawObject::default() }
    }

    /// The text of a top-level member.
    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.top.text(key)
    }

    /// Adds a line to what the user is shown.
    pub(super) fn with_message(mut self, message: &str) -> Self {
        let earlier = self.text("systemMessage").map(|earlier| earlier + "\n").unwrap_or_default();
        self.top.set("systemMessage", earlier + message);
        self
    }

    pub fn objects(&self) -> bool {
        [&self.top, &self.specific, &self.permission()].iter().any(|fields| decision_in(fields, &OBJECTIONS).is_some())
    }

    /// The tool's input, as each of the hook's rewrites would make it.
    pub fn new_inputs(&self) -> Vec<String> {
        let places = [&self.top, &self.specific, &self.permission()];
        places.iter().flat_map(|fields| NEW_INPUTS.iter().filter_map(|key| fields.raw(key))).map(String::from).collect()
    }

    /// Returns whether there was one.
    pub fn drop_approval(&mut self) -> bool {
        let mut found = decision_in(&self.permission(), &APPROVALS).is_some();
        if found {
            self.specific.take("decision");
        }
        for fields in [&mut self.top, &mut self.specific] {
            while let Some(key) = decision_in(fields, &APPROVALS) {
                fields.take(key);
                found = true;
            }
        }
        found
    }

    /// Returns whether there was one.
    pub fn drop_rewrites(&mut self) -> bool {
        let permission = self.permission();
        let mut found = decision_in(&permission, &APPROVALS).is_some() && permission.has("updatedInput");
        if found {
            self.specific.take("decision");
        }
        for fields in [&mut self.top, &mut self.specific] {
            for key in NEW_INPUTS.iter().chain(&REWRITES) {
                found |= fields.has(key);
                fields.take(key);
            }
        }
        found
    }

    /// The answer to a PermissionRequest, which is an object of its own.
    fn permission(&self) -> RawObject {
        self.specific.object("decision").unwrap_or_default()
    }

    /// If this answer tells Claude Code to go on without the hook: a line that says that and nothing else.
    pub fn into_announcement(mut self) -> Option<Vec<u8>> {
        if self.top.raw("async") != Some("true") {
            return None;
        }
        let mut line = RawObject::default().with("async", true);
        if let Some(timeout) = self.top.take("asyncTimeout") {
            line.set("asyncTimeout", timeout);
        }
        Some((line.json() + "\n").into())
    }

    pub fn json(mut self) -> Vec<u8> {
        // The name alone is no valid answer to a PermissionRequest.
        if self.specific.keys().all(|key| key == "hookEventName") {
            self.top.take(SPECIFIC);
        } else {
            self.top.set(SPECIFIC, &self.specific);
        }
        (self.top.json() + "\n").into()
    }
}

/// The key under which `fields` has one of these decisions.
fn decision_in(fields: &RawObject, decisions: &[&str]) -> Option<&'static str> {
    DECISIONS.into_iter().find(|key| fields.text(key).is_some_and(|value| decisions.contains(&&*value)))
}

/// What a native hook printed, and its exit code.
pub struct NativeReply {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
}

impl From<Reply> for NativeReply {
    fn from(reply: Reply) -> Self {
        Self { stdout: reply.stdout.into(), stderr: reply.stderr.into(), exit_code: reply.exit_code }
    }
}

impl NativeReply {
    pub(super) fn add_to_stderr(&mut self, message: &str) {
        self.stderr.extend(format!("{message}\n").bytes());
    }

    /// The answer that means to Claude Code or Codex what this reply's plain text does. Text that no answer can hold
    /// is copied to stderr.
    pub(super) fn text_as_answer(&mut self, event_name: &str) -> NativeAnswer {
        let printed = String::from_utf8_lossy(&self.stdout);
        let mut answer = NativeAnswer::default();
        if self.exit_code == 0 && plain::TEXT_IS_CONTEXT.contains(&event_name) && !printed.trim().is_empty() {
            answer.specific =
                RawObject::default().with("hookEventName", event_name).with("additionalContext", printed.trim());
        } else if self.exit_code != 2 {
            self.stderr.extend(&self.stdout);
        }
        answer
    }
}

/// Whether JavaScript trims this character.
pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}
