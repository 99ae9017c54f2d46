//! Tells the agents apart, and reads what one sent as events in Claude Code's shape.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::draft::Draft;
use super::fields::{Keys, RawObject};
use super::{Agent, codex, copilot, cursor, gemini};
use crate::model::Event;

/// Who is asking and about what, as far as that is known. It decides the form of the reply.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub agent: Option<Agent>,
    /// Claude Code's name for the event, or empty.
    pub event_name: String,
    /// Another agent's own name for it, if the payload has one.
    pub(super) own_event_name: String,
    /// The event, or the first of them.
    pub event: Option<Event>,
    /// What turns a new input back into the agent's. `None` if nothing can.
    pub(super) keys: Option<Keys>,
}

impl Caller {
    /// `agent` and `event_name` are what the settings entry says.
    pub fn expected(agent: Option<Agent>, event_name: Option<&str>) -> Self {
        let event_name = agent.unwrap_or_default().event_name(event_name.unwrap_or_default()).into();
        Self { agent, event_name, ..Self::default() }
    }

    /// The events to judge: one, or several for a call that touches several files. Whatever the payload shows of
    /// its sender is kept, also on an error.
    pub fn read(&mut self, payload: Vec<u8>) -> Result<Vec<Event>> {
        let sent = Event::parse(payload)?;
        let agent = *self.agent.get_or_insert_with(|| sender(&sent));
        let named = (!sent.name().is_empty()).then(|| sent.name().into()).or_else(|| sent.text(&["hookName"]));
        self.event_name = agent.event_name(named.as_ref().unwrap_or(&self.event_name)).into();
        ensure!(!self.event_name.is_empty(), "the event has no `hook_event_name`");
        let translate = match agent {
            Agent::Claude => return self.read_as_it_is(sent),
            Agent::Codex => codex::translate,
            Agent::Gemini => gemini::translate,
            Agent::Copilot => copilot::translate,
            Agent::Cursor => cursor::translate,
        };
        self.own_event_name = sent.name().into();
        let mut fields = RawObject::parse(sent.json())?.with("hook_event_name", &self.event_name);
        fields.rename(agent.setup().fields.iter().copied());
        let mut draft = Draft::new(fields);
        translate(&mut draft, &sent)?;
        let keys = draft.keys;
        let events = draft.finish(agent, &sent)?;
        (self.event, self.keys) = (events.first().cloned(), keys.filter(|_| events.len() == 1));
        Ok(events)
    }

    fn read_as_it_is(&mut self, mut event: Event) -> Result<Vec<Event>> {
        if event.name().is_empty() {
            event = event.with_field("hook_event_name", &Value::from(&*self.event_name).to_string())?;
        }
        self.event = Some(event.clone());
        Ok(vec![event])
    }
}

/// Goes by top-level keys alone, which no model can set.
fn sender(event: &Event) -> Agent {
    let has = |key| event.field(&[key]).is_some();
    let transcript_is = |part| event.field(&["transcript_path"]).is_some_and(|path| path.contains(part));
    let name = event.name();
    if has("cursor_version") {
        Agent::Cursor
    } else if has("prompt_id") || name == "MessageDisplay" {
        Agent::Claude
    } else if has("turn_id") || name.starts_with("Session") && transcript_is("/rollout-") {
        Agent::Codex
    } else if !has("timestamp") || has("permission_mode") {
        Agent::Claude
    } else if Agent::Gemini.event_name(name) != name || gemini::SHARED_NAMES.contains(&name) && has("transcript_path") {
        Agent::Gemini
    } else {
        Agent::Copilot
    }
}
