//! The JSON that a native hook printed, in any agent's keys. What is not taken out stays as it was written.

use super::fields::RawObject;
use super::{Agent, Caller};
use crate::model::{Answer, Event, mend_surrogates, plain};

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
        let mut line = (self.top.raw("async") == Some("true")).then(|| RawObject::default().with("async", true))?;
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

impl From<super::Reply> for NativeReply {
    fn from(reply: super::Reply) -> Self {
        Self { stdout: reply.stdout.into(), stderr: reply.stderr.into(), exit_code: reply.exit_code }
    }
}

impl Caller {
    /// The JSON that this agent would find in what a hook printed.
    pub fn answer_in(&self, stdout: &[u8], stderr: &[u8]) -> Option<NativeAnswer> {
        match self.agent {
            Some(Agent::Gemini) => {
                let text = as_gemini_reads(stdout, stderr);
                // It also takes JSON that is wrapped in a string.
                NativeAnswer::parse(serde_json::from_str::<String>(&text).unwrap_or(text).as_bytes())
            }
            Some(Agent::Copilot) => {
                let lines = stdout.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_progress(line));
                NativeAnswer::parse(&lines.collect::<Vec<_>>().concat())
            }
            _ => NativeAnswer::parse(stdout),
        }
    }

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
        let mut answer = match self.answer_in(&reply.stdout, &reply.stderr) {
            Some(answer) => answer,
            None if self.agent == Some(Agent::Gemini) => geminis_text_as_json(reply),
            None => text_as_json(name, reply),
        };
        let earlier = answer.top.text("systemMessage").map(|earlier| earlier + "\n").unwrap_or_default();
        answer.top.set("systemMessage", earlier + message);
        reply.stdout = answer.json();
    }

    /// The calls that the agent would make, had it sent `payload` with this input for its tool.
    pub fn calls_with_input(&self, payload: &[u8], input: &str) -> anyhow::Result<Vec<Event>> {
        let mut sent = RawObject::parse(Event::parse(payload.into())?.json())?;
        let key = ["toolArgs", "toolInput"].into_iter().find(|key| sent.has(key)).unwrap_or("tool_input");
        let mut input = RawObject::default().with_json("input", input)?.object("input").unwrap_or_default();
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

/// The answer that means to Claude Code or Codex what the reply's plain text does.
fn text_as_json(event_name: &str, reply: &mut NativeReply) -> NativeAnswer {
    let (mut answer, printed) = (NativeAnswer::default(), String::from_utf8_lossy(&reply.stdout));
    if reply.exit_code == 0 && plain::TEXT_IS_CONTEXT.contains(&event_name) && !printed.trim().is_empty() {
        answer.specific =
            RawObject::default().with("hookEventName", event_name).with("additionalContext", printed.trim());
    } else if reply.exit_code != 2 {
        reply.stderr.extend(&reply.stdout);
    }
    answer
}

/// Gemini CLI ignores the exit code of a hook that prints JSON, so a deny by exit code has to be spelled out.
fn geminis_text_as_json(reply: &NativeReply) -> NativeAnswer {
    let text = as_gemini_reads(&reply.stdout, &reply.stderr);
    let top = match reply.exit_code {
        _ if text.is_empty() => RawObject::default(),
        0 | 1 => RawObject::default().with("systemMessage", text),
        _ => RawObject::default().with("decision", "deny").with("reason", text),
    };
    NativeAnswer { top, specific: RawObject::default() }
}

/// Gemini CLI reads stderr when stdout is blank.
fn as_gemini_reads(stdout: &[u8], stderr: &[u8]) -> String {
    let trimmed = |bytes| String::from_utf8_lossy(bytes).trim_matches(is_blank).to_string();
    Some(trimmed(stdout)).filter(|text| !text.is_empty()).unwrap_or_else(|| trimmed(stderr))
}

/// Whether Copilot would show this line to the user, and leave it out of the answer.
fn is_progress(line: &[u8]) -> bool {
    NativeAnswer::parse(line).is_some_and(|line| line.top.text("type").as_deref() == Some("progress"))
}

/// What JavaScript trims.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}
