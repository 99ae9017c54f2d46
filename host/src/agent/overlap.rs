//! Keeps the hooks from running twice where an agent loads two of our entries for one event.
//!
//! Every install writes its own entries, so that none depends on another and no uninstall leaves a gap. The entry
//! of lower rank then steps aside at each call, and only for one that is sure to run.

use std::path::Path;

use serde_json::Value;

use super::command::program_in;
use super::{Agent, Caller, SettingsScope};
use crate::store::{BaseFolders, files, permissions};

impl Caller {
    /// Whether another entry judges this call. `scope` is that of the calling entry, or `None` for Claude Code's.
    pub fn is_judged_elsewhere(&self, scope: Option<SettingsScope>, home: &Path) -> bool {
        let Some(agent) = self.agent else { return false };
        let higher = agent.adapter().outranking_scopes(scope);
        higher.iter().any(|&scope| is_sure_to_run(agent, scope, &self.own_event_name, home))
    }
}

/// Whether the file of that scope is one that the agent accepts, with an entry just as `install` writes it.
/// The event goes by the agent's own name, as two that Claude Code calls the same may not fire together.
fn is_sure_to_run(agent: Agent, scope: SettingsScope, own_event: &str, home: &Path) -> bool {
    let profile = agent.profile();
    // A variable that moves the folder may have been set for the hook alone, and says nothing of what the agent loads.
    if scope == SettingsScope::User && agent.folder(home) != home.join(profile.folder) {
        return false;
    }
    let Some(path) = agent.settings_file(scope, BaseFolders { home, root: home }) else { return false };
    let Ok(Some(text)) = files::read_text(&path) else { return false };
    let Ok(settings) = serde_json::from_str::<Value>(&text) else { return false };

    let entries = profile.entries_in(&settings);
    let event = profile.event_name(own_event);
    let Some(ours) = entries.iter().find(|entry| entry.is_ours && entry.event == event) else { return false };
    let Some(expected) = as_install_writes(agent, scope, own_event, &ours.command) else { return false };
    settings["hooks"][own_event].as_array().is_some_and(|list| list.contains(&expected))
        && settings["hooks"].as_object().is_some_and(|lists| lists.values().all(Value::is_array))
        && profile.format_version.is_none_or(|version| settings["version"] == version)
        && agent.switches(scope, &settings).is_empty()
        && entries.iter().all(|entry| !entry.command.is_empty())
        && (scope != SettingsScope::Managed || permissions::only_root_can_write(&path))
}

/// The entry that `install` would write for the program that `command` starts. `None` if that program cannot run.
fn as_install_writes(agent: Agent, scope: SettingsScope, own_event: &str, command: &str) -> Option<Value> {
    let (word, program) = program_in(command)?;
    if !permissions::may_execute(&program) {
        return None;
    }
    let entries = agent.our_entries(&word, scope);
    entries.into_iter().find(|(own, _)| *own == own_event).map(|(_, entry)| entry)
}
