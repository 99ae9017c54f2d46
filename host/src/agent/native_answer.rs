//! The JSON that a native hook printed, in any agent's keys. What is not taken out stays as it was written.

use super::fields::Fields;
use super::{Agent, Caller};
use crate::hook::{Answer, Event, mend_surrogates, plain};

const SPECIFIC: &str = "hookSpecificOutput";
/// The keys whose value may approve, at the top or among the event's own.
const DECISIONS: [&str; 5] = ["permissionDecision", "decision", "permission", "behavior", "action"];
const APPROVALS: [&str; 3] = ["allow", "approve", "accept"];
const OBJECTIONS: [&str; 4] = ["deny", "block", "ask", "defer"];
const NEW_INPUTS: [&str; 4] = ["updatedInput", "tool_input", "modifiedArgs", "updated_input"];
/// The other ways to change what runs, or what the model learns from a tool.
const REWRITES: [&str; 5] =
    ["updatedToolOutput", "updatedMCPToolOutput", "modifiedResult", "updated_mcp_tool_output", "tailToolCallRequest"];
/// The events on which the agent uses plain text as a value, so that nothing can be added to it.
const TEXT_IS_VALUE: [&str; 2] = ["WorktreeCreate", "PreCompact"];

#[derive(Default)]
pub struct NativeAnswer {
    top: Fields,
    specific: Fields,
}

impl NativeAnswer {
    /// `None` for what no agent takes for JSON.
    pub fn parse(stdout: &[u8]) -> Option<Self> {
        let mut stdout = stdout.to_vec();
        mend_surrogates(&mut stdout);
        let text = String::from_utf8_lossy(&stdout);
        let top = Fields::parse(text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')).ok()?;
        Some(Self { specific: top.object(SPECIFIC).unwrap_or_default(), top })
    }

    pub fn objects(&self) -> bool {
        let permission = self.specific.object("decision").unwrap_or_default();
        [&self.top, &self.specific, &permission].iter().any(|fields| decision_in(fields, &OBJECTIONS).is_some())
    }

    /// The tool's input, as each of the hook's rewrites would make it.
    pub fn new_inputs(&self) -> Vec<String> {
        let permission = self.specific.object("decision").unwrap_or_default();
        let places = [&self.top, &self.specific, &permission];
        places.iter().flat_map(|fields| NEW_INPUTS.iter().filter_map(|key| fields.raw(key))).map(String::from).collect()
    }

    /// Returns whether there was one.
    pub fn drop_approval(&mut self) -> bool {
        let permission = self.specific.object("decision").unwrap_or_default();
        let mut found = decision_in(&permission, &APPROVALS).and_then(|_| self.specific.take("decision")).is_some();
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
        let permission = self.specific.object("decision").unwrap_or_default();
        let is_rewrite = decision_in(&permission, &APPROVALS).is_some() && permission.has("updatedInput");
        let mut found = is_rewrite && self.specific.take("decision").is_some();
        for fields in [&mut self.top, &mut self.specific] {
            for key in NEW_INPUTS.iter().chain(&REWRITES) {
                found |= fields.has(key);
                fields.take(key);
            }
        }
        found
    }

    /// The line by which a hook tells Claude Code to go on without it, if this is one, and nothing else of it.
    pub fn into_announcement(mut self) -> Option<Vec<u8>> {
        let mut line = (self.top.raw("async") == Some("true")).then(|| Fields::default().with("async", true))?;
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
fn decision_in(fields: &Fields, decisions: &[&str]) -> Option<&'static str> {
    DECISIONS.into_iter().find(|key| fields.text(key).is_some_and(|value| decisions.contains(&&*value)))
}

/// What a native hook printed, and its exit code.
pub struct NativeReply {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
}

impl From<super::Reply> for NativeReply {
    fn from(reply: super::Reply) -> Self {
        Self { stdout: reply.stdout.into(), stderr: reply.stderr.into(), exit_code: reply.exit_code }
    }
}

impl Caller {
    /// Adds a message for the user to a hook's reply, and changes nothing that the agent acts on.
    pub fn add_message(&self, reply: &mut NativeReply, message: &str) {
        let name = self.event_name.as_str();
        if self.event.is_none() || TEXT_IS_VALUE.contains(&name) || self.agent == Some(Agent::Cursor) {
            return reply.stderr.extend(format!("{message}\n").bytes());
        }
        if self.agent == Some(Agent::Copilot) {
            let shown = self.reply(&Answer::notice(message.into())).stdout;
            reply.stdout.splice(..0, shown.bytes());
            return;
        }
        let mut answer = NativeAnswer::parse(&reply.stdout).unwrap_or_else(|| {
            let mut answer = NativeAnswer::default();
            let printed = String::from_utf8_lossy(&reply.stdout);
            if reply.exit_code == 0 && plain::TEXT_IS_CONTEXT.contains(&name) && !printed.trim().is_empty() {
                answer.specific = answer.specific.with("hookEventName", name).with("additionalContext", printed.trim());
            } else if reply.exit_code != 2 {
                reply.stderr.extend(&reply.stdout);
            }
            answer
        });
        let earlier = answer.top.text("systemMessage").map(|earlier| earlier + "\n").unwrap_or_default();
        answer.top.set("systemMessage", earlier + message);
        reply.stdout = answer.json();
    }

    /// The calls that the agent would make, had it sent `payload` with this input for its tool.
    pub fn calls_with_input(&self, payload: &[u8], input: &str) -> anyhow::Result<Vec<Event>> {
        let mut sent = Fields::parse(Event::parse(payload.into())?.json())?;
        let key = ["toolArgs", "toolInput"].into_iter().find(|key| sent.has(key)).unwrap_or("tool_input");
        let mut input = Fields::default().with_json("input", input)?.object("input").unwrap_or_default();
        if self.agent == Some(Agent::Gemini) {
            input = sent.object(key).unwrap_or_default().merged(input);
        }
        sent.set(key, input);
        let events = Self::expected(self.agent, Some(&self.event_name)).read(sent.json().into())?;
        // The guards listen for this event, and the hooks that count calls have seen this call.
        let as_call =
            |event: &Event| event.with_field("hook_event_name", r#""PreToolUse""#)?.with_field("same_call", "true");
        events.iter().map(as_call).collect()
    }
}
