use super::raw_object::Keys;
use crate::model::{Event, EventKind, Role};

/// What a reply is to.
pub struct Question<'a> {
    /// `None` if it is not known which agent is asking.
    pub agent_title: Option<&'static str>,
    /// Claude Code's name for the event, or empty if that is not known.
    pub event_name: &'a str,
    /// `None` if the payload could not be read.
    pub event: Option<&'a Event>,
    /// What turns a new input back into the agent's. `None` if nothing can.
    pub input_keys: Option<Keys>,
}

impl Question<'_> {
    pub fn kind(&self) -> Option<EventKind> {
        self.event.map(Event::kind).or_else(|| EventKind::named(self.event_name))
    }

    pub fn is_stop(&self) -> bool {
        self.kind().is_some_and(|kind| kind.role == Role::Stop)
    }
}
