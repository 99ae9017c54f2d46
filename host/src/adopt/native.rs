//! An entry in Claude Code's settings, and the same in `hookcell.toml`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toml::Table;

use super::Launch;
use crate::agent::Agent;
use crate::agent::settings::SettingsFile;
use crate::hook::{Condition, Grants, Limits, Matcher, Power, Time};

/// Programs are slow, and natively a hook has ten minutes. This is about all that one call of hookcell has.
const TIME_FOR_PROGRAMS: Duration = Duration::from_secs(50);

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

    pub fn remove_from(&self, settings: &mut SettingsFile) -> Result<()> {
        settings
            .remove(|found, entry| (&found.event, &found.matcher, entry) == (&self.event, &self.matcher, &self.entry))
    }

    pub fn describe(&self) -> String {
        let what = ["command", "url", "prompt", "tool"].iter().find_map(|key| self.entry[key].as_str());
        format!("{}: {}", self.event, what.unwrap_or_default())
    }

    /// What it runs, as a shell line.
    pub fn line(&self) -> Result<String> {
        let kind = self.entry["type"].as_str().unwrap_or_default();
        let Some(command) = self.entry["command"].as_str().filter(|_| kind == "command") else {
            bail!("it is a hook of type `{kind}`, which runs no script");
        };
        let is_registered = Agent::Claude.events().iter().any(|(name, _)| *name == self.event);
        ensure!(is_registered, "hookcell does not take {} events", self.event);
        ensure!(self.event != "FileChanged", "its entry is what tells the agent which files to watch");
        ensure!(self.entry["shell"] != "powershell", "it is PowerShell");
        ensure!(self.entry["asyncRewake"] != true, "a background hook here cannot wake the model (`asyncRewake`)");
        let Some(arguments) = self.entry["args"].as_array() else { return Ok(command.into()) };
        // With `args` there is no shell, and the agent fills in just this variable.
        let quote = |word: &str| {
            let pieces = word.split("${CLAUDE_PROJECT_DIR}").map(|piece| format!("'{}'", piece.replace('\'', r"'\''")));
            pieces.collect::<Vec<_>>().join(r#""$CLAUDE_PROJECT_DIR""#)
        };
        let words = [command].into_iter().chain(arguments.iter().filter_map(Value::as_str));
        Ok(words.map(quote).collect::<Vec<_>>().join(" "))
    }

    /// The keys of a `[hooks.NAME]` table that runs when and how this hook does.
    pub fn keys(&self, launch: &Launch, mut grants: Grants) -> Result<Table> {
        let (condition, background) = (self.entry["if"].as_str(), self.entry["async"] == true);
        if background {
            grants.powers.clear();
        }
        if grants.powers.contains(&Power::Approve) {
            ensure!(self.event == "PreToolUse", "it approves, and on {} a hook here can only deny", self.event);
            ensure!(condition.is_none(), "it approves what its `if` picks, and hookcell's `if` may pick more");
        }
        let matcher = self.matcher.clone().filter(|matcher| !matches!(matcher.as_str(), "" | "*"));
        matcher.clone().map(Matcher::try_from).transpose().map_err(|cause| anyhow!("its matcher is wrong: {cause}"))?;
        let parsed = condition.map(|rule| Condition::try_from(rule.to_string())).transpose();
        parsed.map_err(|cause| anyhow!("its `if` is wrong: {cause}"))?;
        let timeout = self.entry["timeout"].as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let time = timeout.filter(|it| !it.is_zero()).or((!grants.exec.is_empty()).then_some(TIME_FOR_PROGRAMS));

        let mut keys = Table::new();
        keys.insert("events".into(), vec![self.event.clone()].into());
        keys.extend(matcher.map(|matcher| ("matcher".into(), matcher.into())));
        keys.extend(condition.map(|rule| ("if".into(), rule.into())));
        keys.insert("on-error".into(), if self.entry["onFailure"] == "block" { "block" } else { "warn" }.into());
        keys.extend(background.then(|| ("background".into(), true.into())));
        keys.extend((!launch.args.is_empty()).then(|| ("args".into(), launch.args.clone().into())));
        keys.insert("vars".into(), toml::Value::try_from(&launch.vars)?);
        keys.insert("limits".into(), toml::Value::try_from(Limits { time: time.map(Time), ..Limits::default() })?);
        keys.insert("grant".into(), toml::Value::try_from(grants)?);
        Ok(keys)
    }
}
