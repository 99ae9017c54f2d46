//! A hook's settings that are one word each.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

impl Layer {
    /// Ends a hint that names an edit.
    pub fn where_to_edit(self) -> &'static str {
        match self {
            Self::Managed => "in the managed hookcell.toml, which only an administrator can change",
            Self::User | Self::Adopted => "in ~/.config/hookcell/hookcell.toml",
            Self::Project => "in the project's hookcell.toml and run `hookcell trust`",
            Self::CommandLine => "on its command line",
        }
    }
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

/// Where a person writes a hook's grants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrantPlace {
    Config,
    CommandLine,
    /// The `plugin.toml` of a plugin under test.
    Manifest,
    /// A case in `cases.toml`.
    Case,
}

impl GrantPlace {
    pub fn of(layer: Layer) -> Self {
        if layer == Layer::CommandLine { Self::CommandLine } else { Self::Config }
    }
}
