//! Tells the user how to relax a rule, wherever the hook is configured.

use std::collections::BTreeMap;

use hookcell_sdk::Event;
use serde::de::IgnoredAny;

use crate::places::Places;
use crate::rule::Level;

/// These agents cannot ask, so they would still block.
const NEVER_ASK: [&str; 3] = ["codex", "cursor", "gemini"];

pub fn to_relax(event: &Event, places: &Places, id: &str, level: Level) -> String {
    let can_ask = event.name() == "PreToolUse" && !NEVER_ASK.contains(&event.agent().as_str());
    let relaxed = if level == Level::Deny && can_ask { "ask" } else { "off" };
    let Some(file) = event.config_file().map(|file| places.abbreviate(&file)) else {
        // All plugins on a command line get the same config, and no other knows this rule.
        return format!(
            "To relax this, add `--config rules.{id}={relaxed}` to a hookcell command line that names only this plugin."
        );
    };
    let hook = event.hook_name();
    // TOML lets no table be opened twice, so the edit depends on what is there.
    let written: BTreeMap<String, IgnoredAny> = event.config().unwrap_or_default();
    let edit = if written.contains_key("rules") {
        format!("set `{id} = \"{relaxed}\"` among the `rules` in the `config` of [hooks.{hook}] in {file}")
    } else if !written.is_empty() {
        format!("add `rules.{id} = \"{relaxed}\"` to the `config` of [hooks.{hook}] in {file}")
    } else {
        format!(
            "put `rules.{id} = \"{relaxed}\"` under [hooks.{hook}.config] in {file}, a new table at the end unless the hook has a `config`"
        )
    };
    match event.hook_layer().as_str() {
        "managed" => format!("To relax this, ask this machine's administrator to {edit}."),
        "project" => format!("To relax this, {edit}, and then run `hookcell trust` in that folder."),
        _ => format!("To relax this, {edit}."),
    }
}
