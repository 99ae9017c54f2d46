//! The vocabulary that every other module shares. Nothing here does I/O.

mod answer;
mod condition;
mod event;
mod grants;
mod index;
mod kind;
mod limits;
mod manifest;
mod matcher;
pub mod paths;
pub mod plain;
pub use hookcell_sensitive as sensitive;
mod reply;
pub mod shape;
mod source;
mod template;
pub mod text;
pub mod urls;

use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use answer::{Answer, Output, Refusal, Refused, Verdict, Wanted};
pub use condition::Condition;
pub use event::{Event, MAX_EVENT_BYTES};
pub use grants::{Grants, HttpGrant, Power, StateGrant};
pub use index::mend_surrogates;
pub use kind::{EventKind, EventName, Role};
pub use limits::{Budget, Limits, Size, Time};
pub use manifest::{Manifest, Script, ScriptLanguage};
pub use matcher::Matcher;
pub use reply::Reply;
pub use source::{Digest, Name, Plugin, Source, Unusable};
pub use template::{Filled, Template, Word};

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
    /// What its native programs are refused without a word, even under the standard grants.
    pub refused: Grants,
}

impl Hook {
    /// Why this hook does not apply to the event, or `None` if it does.
    pub fn reason_to_skip(&self, event: &Event) -> Option<&'static str> {
        if self.mode == Mode::Off {
            Some("its mode is off")
        } else if !self.hears(event) {
            Some("not one of its events")
        } else if self.matcher.as_ref().is_some_and(|matcher| !matcher.matches(event)) {
            Some("its matcher does not match")
        } else if self.condition.as_ref().is_some_and(|condition| !condition.may_match(event)) {
            Some("its `if` does not match")
        } else {
            None
        }
    }

    /// Whether this is one of its events, whatever the tool.
    pub fn hears(&self, event: &Event) -> bool {
        self.events.as_ref().is_none_or(|names| names.iter().any(|name| **name == *event.name()))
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

    /// How the user gives it the grant that a config file writes as `line`.
    pub fn remedy(&self, line: &str) -> String {
        if self.is_adopted() {
            return self.remedy_by_allow(line);
        }
        if self.layer != Layer::CommandLine {
            return format!("to allow it, add `{line}` under [hooks.{}.grant]", self.name);
        }
        let grant = line.replacen(" = ", "=", 1).replace('\'', r"'\''");
        format!("to allow it, add `--grant '{grant}'` to its command line")
    }

    /// The same for a native program's refusal, whose line `hookcell allow` can be trusted to have right.
    pub fn remedy_by_allow(&self, line: &str) -> String {
        match self.layer {
            Layer::Managed | Layer::CommandLine => self.remedy(line),
            _ => format!("`hookcell allow {}` grants `{line}`", self.name),
        }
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

/// Who set a hook, from the highest authority to the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Managed,
    User,
    CommandLine,
    Project,
    /// An agent's own hook, which hookcell only confines.
    Adopted,
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Enforce,
    /// The hook runs and is logged, but decides nothing.
    Monitor,
    Off,
}

/// What a hook's failure does to a guarded action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OnError {
    #[default]
    Block,
    Warn,
}
