use std::fmt;

use clap::ValueEnum;
use serde::Serialize;

/// Whom a settings file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SettingsScope {
    /// For you, in every project
    User,
    /// For you, in this project
    Local,
    /// A committed file. `install` does not offer it, since it would lock out a teammate without hookcell.
    #[value(skip)]
    Project,
    /// For every user of this machine, who cannot switch it off (needs root)
    Managed,
}

impl fmt::Display for SettingsScope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
