use std::collections::BTreeMap;

use hookcell_sdk::{Event, Result};
use serde::Deserialize;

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
        let config: Self = event.config()?;
        let mistake = |text: String| Err(format!("in `config` of [hooks.{}]: {text}", event.hook_name()).into());
        if let Some(id) = config.rules.keys().find(|id| rules.iter().all(|rule| rule.id != *id)) {
            let nearest = rules.iter().map(|rule| rule.id).min_by_key(|known| strsim::levenshtein(known, id));
            return mistake(format!("there is no rule `{id}`; did you mean `{}`?", nearest.unwrap_or_default()));
        }
        let lists = [&config.commands, &config.paths, &config.scratch, &config.wrappers];
        if lists.into_iter().flatten().any(|entry| entry.trim().is_empty()) {
            return mistake("a list has an empty entry; remove it".into());
        }
        Ok(config)
    }

    pub fn level(&self, rule: &Rule) -> Level {
        self.rules.get(rule.id).copied().unwrap_or(rule.level)
    }
}
