//! One call from an agent: reads what it sent as events in Claude Code's shape, and replies in its terms.

use anyhow::{Result, ensure};

use super::adapter::Clue;
use super::question::Question;
use super::raw_object::{Keys, RawObject};
use super::reply_json::deny_for_any_agent;
use super::{Agent, NativeAnswer, NativeReply, subject};
use crate::model::{Answer, Event, EventKind, Reply, Role};

/// The events on which the agent uses plain text as a value, so that nothing can be added to it.
const TEXT_IS_VALUE: [&str; 2] = ["WorktreeCreate", "PreCompact"];

/// Who is asking and about what, as far as that is known. It decides the form of the reply.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub agent: Option<Agent>,
    /// Claude Code's name for the event, or empty.
    pub event_name: String,
    /// The agent's own name for it, if the payload has one.
    pub(super) own_event_name: String,
    /// The event, or the first of them.
    pub event: Option<Event>,
    /// What turns a new input back into the agent's. `None` if nothing can.
    input_keys: Option<Keys>,
}

impl Caller {
    /// `agent` and `event_name` are what the settings entry says.
    pub fn expected(agent: Option<Agent>, event_name: Option<&str>) -> Self {
        let event_name = agent.unwrap_or_default().profile().event_name(event_name.unwrap_or_default()).into();
        Self { agent, event_name, ..Self::default() }
    }

    /// The events to judge: one, or several for a call that touches several files. Whatever the payload shows of
    /// its sender is kept, also on an error.
    pub fn read(&mut self, payload: Vec<u8>) -> Result<Vec<Event>> {
        let sent = Event::parse(payload)?;
        let (agent, clue) = Agent::sender_of(&sent, self.agent);
        self.agent = Some(agent);
        self.own_event_name = sent.name().into();
        self.event_name = self.name_of(&sent, agent);
        ensure!(!self.event_name.is_empty(), "the event has no `hook_event_name`");

        let translation = agent.adapter().read(sent, &self.event_name)?;
        self.event = translation.events.first().cloned();
        self.input_keys = translation.input_keys;
        translation.events.iter().try_for_each(subject::require)?;
        if clue == Clue::Possible
            && let Err(unknown) = translation.events.iter().try_for_each(subject::refuse_unknown_tool)
        {
            // The guess looks wrong, so the deny takes the form that any agent heeds.
            self.agent = None;
            return Err(unknown);
        }
        Ok(translation.events)
    }

    /// Claude Code's name for the event. The payload's word counts, unless it would make a guarded event an unknown one.
    fn name_of(&self, sent: &Event, agent: Agent) -> String {
        let named = if sent.name().is_empty() { sent.text(&["hookName"]) } else { Some(sent.name().into()) };
        let name = agent.profile().event_name(named.as_ref().unwrap_or(&self.event_name));
        let is_guarded = EventKind::named(&self.event_name).is_some_and(|kind| kind.role == Role::Guarded);
        if is_guarded && EventKind::named(name).is_none() { self.event_name.clone() } else { name.into() }
    }

    pub fn kind(&self) -> Option<EventKind> {
        self.question().kind()
    }

    pub fn reply(&self, answer: &Answer) -> Reply {
        match self.agent {
            Some(agent) if !self.event_name.is_empty() => agent.adapter().reply(&self.question(), answer),
            _ => deny_for_any_agent(Agent::default().adapter().reply(&self.question(), answer), &answer.verdict),
        }
    }

    /// The JSON that this agent would find in what a native hook printed.
    pub fn answer_in(&self, stdout: &[u8], stderr: &[u8]) -> Option<NativeAnswer> {
        self.agent.unwrap_or_default().adapter().find_answer(stdout, stderr)
    }

    /// Adds a message for the user to a native hook's reply, and changes nothing that the agent acts on.
    pub fn add_message(&self, reply: &mut NativeReply, message: &str) {
        if self.event.is_none() || TEXT_IS_VALUE.contains(&self.event_name.as_str()) {
            reply.add_to_stderr(message);
        } else {
            self.agent.unwrap_or_default().adapter().add_message(&self.question(), reply, message);
        }
    }

    /// The calls that the agent would make, had it sent `payload` with this input for its tool.
    pub fn calls_with_input(&self, payload: &[u8], input: &str) -> Result<Vec<Event>> {
        let mut sent = RawObject::parse(Event::parse(payload.into())?.json())?;
        let key = ["toolArgs", "toolInput"].into_iter().find(|key| sent.has(key)).unwrap_or("tool_input");
        let old = sent.object(key).unwrap_or_default();
        let new = RawObject::default().with_json("input", input)?.object("input").unwrap_or_default();
        sent.set(key, self.agent.unwrap_or_default().adapter().rewritten_input(old, new));
        let events = Self::expected(self.agent, Some(&self.event_name)).read(sent.json().into())?;
        // The guards listen for this event, and the hooks that count calls have seen this call.
        let as_call =
            |event: &Event| event.with_field("hook_event_name", r#""PreToolUse""#)?.with_field("same_call", "true");
        events.iter().map(as_call).collect()
    }

    fn question(&self) -> Question<'_> {
        Question {
            agent_title: self.agent.map(Agent::title),
            event_name: &self.event_name,
            event: self.event.as_ref(),
            input_keys: self.input_keys,
        }
    }
}
