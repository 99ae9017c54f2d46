//! The two edits that confine hooks: setting Claude Code's shell prefix, and wrapping an entry. Each notes in
//! `changes` what it has replaced.

use std::env;
use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::Value;

use super::ledger::{FileChanges, Replaced};
use super::prefix::{self, Setup};
use super::{NativeHook, wrapper};
use crate::agent::{Agent, HookEntry, SettingsFile};
use crate::store::{Folders, Program};

pub fn set_prefix(
    settings: &mut SettingsFile,
    changes: &mut FileChanges,
    program: &Program,
    folders: &Folders,
) -> Result<()> {
    let link = prefix::link_for(&settings.path, folders)?;
    let agent_folder = Agent::Claude.folder(&folders.home);
    let before = if prefix_in(settings).is_some_and(|current| prefix::is_ours(&current)) {
        changes.prefix.take().and_then(|replaced| replaced.before)
    } else {
        settings.written(prefix::POINTER)
    };
    let earlier = hidden_prefix(before.as_deref(), &agent_folder);
    Setup { agent_folder, earlier }.save(link.as_ref(), program)?;
    let after = Value::from(link);
    settings.put(prefix::POINTER, &after.to_string())?;
    changes.prefix = Some(Replaced { before, after });
    Ok(())
}

/// The prefix that ours hides: the one that it `replaced`, else the user's, else the one that their shell exports.
fn hidden_prefix(replaced: Option<&str>, agent_folder: &Path) -> Option<String> {
    let users = || prefix_in(&Agent::Claude.open(&agent_folder.join("settings.json")).ok()?);
    let replaced: Option<String> = replaced.and_then(|json| serde_json::from_str(json).ok());
    let hidden = replaced.or_else(users).or_else(|| env::var(prefix::VARIABLE).ok())?;
    if prefix::is_ours(&hidden) {
        return Setup::beside(hidden.as_ref()).ok()?.earlier;
    }
    (!hidden.is_empty()).then_some(hidden)
}

fn prefix_in(settings: &SettingsFile) -> Option<String> {
    settings.json().pointer(prefix::POINTER)?.as_str().map(String::from)
}

pub fn wrap(
    hook: &NativeHook,
    settings: &mut SettingsFile,
    changes: &mut FileChanges,
    program: &Program,
    home: &Path,
) -> Result<()> {
    let is_it = |entry: &HookEntry| (&entry.event, &entry.command) == (&hook.entry.event, &hook.entry.command);
    for entry in settings.entries().into_iter().filter(is_it) {
        let written = settings.json().pointer(&entry.pointer).cloned().unwrap_or_default();
        changes.outdated_reviews.extend(hook.agent.adapter().review_of(&entry, &hook.file, home));
        let mut members = IndexMap::new();
        for (key, after) in wrapper::wrapped_members(program, hook.agent, &hook.name, &entry.event, &written)? {
            let pointer = format!("{}/{key}", entry.pointer);
            let before = settings.written(&pointer);
            settings.put(&pointer, &after.to_string())?;
            members.insert(key.to_string(), Replaced { before, after });
        }
        if !changes.entries.contains(&members) {
            changes.entries.push(members);
        }
    }
    Ok(())
}
