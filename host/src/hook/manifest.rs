use serde::{Deserialize, Serialize};

use super::{Condition, EventName, Grants, Limits, Matcher, Name, OnError};

/// A plugin's `plugin.toml`: what it is, when it should run and what it asks for. Asking gives nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub name: Name,
    pub version: String,
    #[serde(default)]
    pub description: String,
    pub events: Option<Vec<EventName>>,
    pub matcher: Option<Matcher>,
    #[serde(rename = "if")]
    pub condition: Option<Condition>,
    pub on_error: Option<OnError>,
    #[serde(default)]
    pub grant: Grants,
    #[serde(default)]
    pub limits: Limits,
}
