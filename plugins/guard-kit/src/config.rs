use std::collections::BTreeMap;

use hookcell_sdk::{Event, Result, sensitive};
use serde::Deserialize;

use crate::commands;
use crate::rule::{Level, Rule};

/// A guard's `config` table. docs/guards.md describes each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    rules: BTreeMap<String, Level>,
    pub commands: Vec<String>,
    pub paths: Vec<String>,
    pub scratch: Vec<String>,
    pub wrappers: Vec<String>,
}

impl Config {
    pub fn read(event: &Event, rules: &[&Rule]) -> Result<Self> {
        let mut config: Self = event.config()?;
        if let Some(id) = config.rules.keys().find(|id| rules.iter().all(|rule| rule.id != *id)) {
            let nearest = rules.iter().map(|rule| rule.id).min_by_key(|known| strsim::levenshtein(known, id));
            let cause = format!("there is no rule `{id}`; did you mean `{}`?", nearest.unwrap_or_default());
            return Err(event.config_error(&cause));
        }
        for list in [&mut config.commands, &mut config.wrappers] {
            for written in std::mem::take(list) {
                list.extend(commands::patterns(&written, &event.home()).map_err(|cause| event.config_error(&cause))?);
            }
        }
        for folder in &mut config.scratch {
            *folder = sensitive::path_pattern(folder).map_err(|cause| event.config_error(&cause))?;
        }
        Ok(config)
    }

    pub fn level(&self, rule: &Rule) -> Level {
        self.rules.get(rule.id).copied().unwrap_or(rule.level)
    }
}
