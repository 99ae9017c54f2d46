//! A hook's entry in Claude Code's settings.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::agent::settings::SettingsFile;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeHook {
    pub event: String,
    pub matcher: Option<String>,
    /// As it was written.
    pub entry: Value,
}

impl NativeHook {
    /// The hooks of a settings file that run outside the sandbox.
    pub fn all_in(path: &Path) -> Result<Vec<Self>> {
        let (settings, mut hooks) = (Agent::Claude.open(path)?, Vec::new());
        for found in settings.entries().into_iter().filter(|found| found.is_native) {
            let entry = settings.json().pointer(&found.pointer).cloned().unwrap_or_default();
            let hook = Self { event: found.event, matcher: found.matcher, entry };
            // The agent runs a repeated entry once.
            if !hooks.contains(&hook) {
                hooks.push(hook);
            }
        }
        Ok(hooks)
    }

    /// Puts it into a settings file, in a group of its own.
    pub fn add_to(&self, settings: &mut SettingsFile) -> Result<()> {
        let group = match &self.matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [self.entry] }),
            None => json!({ "hooks": [self.entry] }),
        };
        settings.add(&self.event, &group).map(drop)
    }
}
