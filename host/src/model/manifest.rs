use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Condition, Digest, EventName, Grants, Limits, Matcher, Name, OnError, text};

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
    /// Set by `hookcell build` in a plugin that it made from a script.
    pub script: Option<Script>,
}

/// What a script's plugin was built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub language: ScriptLanguage,
    pub path: PathBuf,
    /// The script and the files that were bundled with it, by absolute path.
    pub files: IndexMap<PathBuf, Digest>,
}

impl Script {
    /// The line of config that runs the bash script at `path` as a confined program.
    pub fn bash_command(path: &Path) -> String {
        let path = path.to_string_lossy();
        format!("command = {}", text::quoted(&format!("bash {}", shlex::try_quote(&path).unwrap_or_default())))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScriptLanguage {
    Python,
    /// TypeScript too.
    JavaScript,
    /// Only in plugins that hookcell 0.2.0 built, which still run.
    Bash,
}
