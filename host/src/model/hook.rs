use indexmap::IndexMap;

use super::{
    Budget, Condition, Digest, Event, EventName, GrantPlace, Grants, Layer, Limits, Manifest, Matcher, Mode, Name,
    OnError, Plugin, Power, Role, Script, Source, StateGrant, Unusable,
};

/// Added to a script's default: Python burns most of the usual fuel just to read a few hundred lines of YAML.
const SCRIPT_FUEL: u64 = 3_000_000_000;

/// A plugin, with when it runs and what it may do.
#[derive(Clone, Debug)]
pub struct Hook {
    pub name: Name,
    pub layer: Layer,
    /// With the layer and name, what tells this hook from all others: its project, or its file on the command line.
    pub origin: String,
    pub source: Source,
    /// A hook whose plugin is unusable is kept, because it must fail wherever it would have run.
    pub plugin: Result<Plugin, Unusable>,
    /// `None` is every event.
    pub events: Option<Vec<EventName>>,
    pub matcher: Option<Matcher>,
    pub condition: Option<Condition>,
    pub mode: Mode,
    pub on_error: OnError,
    pub once: bool,
    pub background: bool,
    pub reason: Option<String>,
    /// The plugin's own settings, as a JSON object.
    pub config: String,
    pub args: Vec<String>,
    pub vars: IndexMap<String, String>,
    pub limits: Limits,
    /// What the managed policy lowers its default limits to.
    pub highest_limits: Limits,
    pub grants: Grants,
    pub grant_place: GrantPlace,
    /// What its native programs are refused without a word, even under the standard grants.
    pub refused: Grants,
}

impl Hook {
    /// Why this hook does not apply to the event, or `None` if it does.
    pub fn reason_to_skip(&self, event: &Event) -> Option<&'static str> {
        if self.mode == Mode::Off {
            Some("its mode is off")
        } else if !self.hears(event.name()) {
            Some("not one of its events")
        } else if !self.matches(event) {
            Some("its matcher does not match")
        } else if self.condition.as_ref().is_some_and(|condition| !condition.may_match(event)) {
            Some("its `if` does not match")
        } else {
            None
        }
    }

    /// Whether this is one of its events, whatever the tool.
    pub fn hears(&self, event_name: &str) -> bool {
        self.events.as_ref().is_none_or(|names| names.iter().any(|name| **name == *event_name))
    }

    /// Whether its matcher, if it has one, takes the event.
    pub fn matches(&self, event: &Event) -> bool {
        self.matcher.as_ref().is_none_or(|matcher| matcher.matches(event))
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.plugin.as_ref().ok()?.manifest.as_ref()
    }

    pub fn digest(&self) -> Option<&Digest> {
        self.plugin.as_ref().ok().map(|plugin| &plugin.digest)
    }

    /// What its plugin was built from, if that was a script.
    pub fn script(&self) -> Option<&Script> {
        self.manifest()?.script.as_ref()
    }

    pub fn budget(&self, event_bytes: usize) -> Budget {
        let mut budget = self.limits.budget(event_bytes);
        if self.limits.fuel.is_none() && self.script().is_some() {
            budget.fuel += SCRIPT_FUEL;
        }
        budget.within(&self.highest_limits)
    }

    pub fn may(&self, power: Power) -> bool {
        self.grants.powers.contains(&power)
    }

    /// Whether the event is an action that waits for this hook's verdict.
    pub fn guards(&self, event: &Event) -> bool {
        event.kind().role == Role::Guarded && !self.background
    }

    /// Whether its answer becomes part of the reply, and is not only logged.
    pub fn decides(&self) -> bool {
        self.mode == Mode::Enforce && !self.background
    }

    pub fn is_adopted(&self) -> bool {
        self.layer == Layer::Adopted
    }

    /// A file name that only this hook has.
    pub fn id(&self) -> String {
        format!("{}.{}", self.layer_id(), self.name)
    }

    /// The file name of its state, which hooks of one layer can share by naming it.
    pub fn state_id(&self) -> String {
        match &self.grants.state {
            StateGrant::Shared(name) if self.layer == Layer::CommandLine => format!("{}+{name}", self.layer),
            StateGrant::Shared(name) => format!("{}+{name}", self.layer_id()),
            _ => self.id(),
        }
    }

    fn layer_id(&self) -> String {
        match self.origin.as_str() {
            "" => self.layer.to_string(),
            origin => format!("{}-{}", self.layer, Digest::of(origin.as_bytes()).short()),
        }
    }
}
