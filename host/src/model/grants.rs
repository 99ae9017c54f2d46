use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize, Serializer};

use super::{Name, Template};

/// What a hook may reach. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// Files and folders to read, relative to the project root. Secrets in them are withheld.
    #[serde(skip_serializing_if = "is_default")]
    pub read: Vec<String>,
    /// Folders to read and write, made if need be.
    #[serde(skip_serializing_if = "is_default")]
    pub write: Vec<String>,
    /// A private `/state` that lasts and a `/tmp` for the session. A name shares them within one layer.
    #[serde(skip_serializing_if = "is_default")]
    pub state: StateGrant,
    /// This session's transcript.
    #[serde(skip_serializing_if = "is_default")]
    pub transcript: bool,
    /// Environment variables, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<String>,
    /// Programs, as named argument templates.
    #[serde(skip_serializing_if = "is_default")]
    pub exec: IndexMap<String, Template>,
    /// URL prefixes.
    #[serde(skip_serializing_if = "is_default")]
    pub http: Vec<HttpGrant>,
    /// Unix sockets, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub socket: IndexMap<String, String>,
    /// Desktop notifications.
    #[serde(skip_serializing_if = "is_default")]
    pub notify: bool,
    /// TCP and UDP, for its native programs.
    #[serde(skip_serializing_if = "is_default")]
    pub network: bool,
    /// Lets what an adopted hook leaves running go on, confined, until its time limit.
    #[serde(skip_serializing_if = "is_default")]
    pub detach: bool,
    /// Lets a native hook write `CLAUDE_ENV_FILE`, whose lines the Bash tool runs.
    #[serde(rename = "env-file", skip_serializing_if = "is_default")]
    pub env_file: bool,
    /// Runs its native programs outside the sandbox, with all of the user's rights.
    #[serde(skip_serializing_if = "is_default")]
    pub unconfined: bool,
    /// What its verdict may do beyond pass, ask, deny and telling the user.
    #[serde(skip_serializing_if = "is_default")]
    pub powers: Vec<Power>,
}

impl Grants {
    /// What is wrong with these as the grants of a native hook.
    pub fn native_fault(&self) -> Option<&'static str> {
        if !self.http.is_empty() {
            Some("is a native program, which `http` cannot hold to some addresses; grant `network = true`")
        } else if !self.exec.is_empty() || self.notify || self.state != StateGrant::None {
            Some("is a native program, which has no use for `exec`, `notify` or `state`; remove that grant")
        } else {
            None
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Power {
    /// Give text to the model.
    Context,
    /// Skip the agent's permission prompt.
    Approve,
    /// Replace a tool's input or output.
    Rewrite,
    /// End the agent's turn.
    Halt,
}

impl fmt::Display for Power {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum StateGrant {
    #[default]
    None,
    Private,
    Shared(Name),
}

impl TryFrom<toml::Value> for StateGrant {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::Boolean(granted) => Ok(if granted { Self::Private } else { Self::None }),
            toml::Value::String(name) if name != "true" && name != "false" => name.try_into().map(Self::Shared),
            _ => Err("`state` is true or false without quotes, or a name under which hooks share it".into()),
        }
    }
}

impl Serialize for StateGrant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Shared(name) => name.serialize(serializer),
            other => (*other == Self::Private).serialize(serializer),
        }
    }
}

/// A URL prefix, alone or in a table. `${NAME}` in it or in a header comes from hookcell's environment, unseen by
/// the plugin.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "HttpGrant", extend("type" = ["string", "object"]))]
pub struct HttpGrant {
    pub url: String,
    /// Added to each request.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: IndexMap<String, String>,
    /// Lets the name in a plain `http` URL lead to this machine or its network.
    #[serde(default, skip_serializing_if = "is_default")]
    pub private: bool,
}

impl HttpGrant {
    /// Whether its URL comes in part from a variable, so that the plugin may not learn it.
    pub fn is_secret(&self) -> bool {
        self.url.contains("${")
    }
}

impl<'de> Deserialize<'de> for HttpGrant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let grant = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(url) => Self { url, ..Self::default() },
            table => Self::deserialize(table).map_err(|error| de::Error::custom(error.message()))?,
        };
        if ["https://", "http://", "${"].iter().any(|start| grant.url.starts_with(start)) && !grant.url.contains('*') {
            return Ok(grant);
        }
        Err(de::Error::custom(format!("`{}` is not a URL prefix, such as \"https://example.com/hooks/\"", grant.url)))
    }
}

impl Serialize for HttpGrant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.headers.is_empty() && !self.private {
            self.url.serialize(serializer)
        } else {
            Self::serialize(self, serializer)
        }
    }
}
