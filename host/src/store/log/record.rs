use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Layer, Mode, Wanted};

pub const FORMAT: u32 = 1;

/// One line. Its text is masked and capped before it gets here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    pub decision: Decision,
    /// `hookcell` for a failure of the host.
    pub hook: String,
    pub reason: String,
    /// What a refusal lacked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<Wanted>,
    /// Whether this stopped the action or withheld its output. In monitor mode, whether it would have.
    pub blocks: bool,
    pub mode: Mode,
    pub background: bool,
    pub layer: Option<Layer>,
    pub plugin: Option<String>,
    pub digest: Option<String>,
    pub fuel: u64,
    pub time_ms: f64,
    pub event: String,
    pub tool: Option<String>,
    /// The command, file or URL that the tool was given.
    pub subject: Option<String>,
    pub project: Option<String>,
    pub agent: String,
    pub session: String,
    pub user: String,
    pub uid: u32,
    pub host: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Deny,
    Ask,
    Approve,
    Rewrite,
    Halt,
    Failure,
    /// The sandbox refused an access.
    Refusal,
    /// One that a later release logged.
    #[default]
    #[serde(other)]
    #[value(skip)]
    Other,
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
