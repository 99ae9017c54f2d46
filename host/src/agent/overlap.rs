//! Keeps the hooks from running twice where an agent loads two of our entries for one event.
//!
//! Every install writes its own entries, so that none depends on another and no uninstall leaves a gap. The entry
//! of lower rank then steps aside at each call, and only for one that is sure to run.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::Access;
use serde_json::Value;

use super::{Agent, Caller, Places, SettingsScope};
use crate::store::files;

impl Caller {
    /// Whether another entry judges this call. `scope` is that of the calling entry, or `None` for Claude Code's.
    pub fn is_judged_elsewhere(&self, scope: Option<SettingsScope>, home: &Path) -> bool {
        let Some(agent @ (Agent::Codex | Agent::Copilot | Agent::Cursor)) = self.agent else { return false };
        // A project's files never count: the agent may not trust them, and a repository could forge them.
        let higher: &[SettingsScope] = match scope {
            Some(SettingsScope::Managed) => &[],
            Some(SettingsScope::User) => &[SettingsScope::Managed],
            // Codex skips a user's entry until it is reviewed.
            _ if agent == Agent::Codex => &[],
            _ => &[SettingsScope::User, SettingsScope::Managed],
        };
        higher.iter().any(|&scope| agent.will_run(scope, &self.own_event_name, home).unwrap_or(false))
    }
}

impl Agent {
    /// Whether the file of that scope is one that the agent accepts, with an entry just as `install` writes it.
    /// The event goes by the agent's `own_name`, as two that Claude Code calls the same may not fire together.
    fn will_run(self, scope: SettingsScope, own_name: &str, home: &Path) -> Option<bool> {
        // A variable may have been set for the hook alone, and then says nothing of what the agent loads.
        if scope == SettingsScope::User && self.folder(home) != home.join(self.setup().folder) {
            return None;
        }
        let path = self.settings_file(scope, Places { home, root: home })?;
        let settings: Value = serde_json::from_str(&files::read_text(&path).ok()??).ok()?;
        let metadata = path.metadata().ok()?;
        let registered = self.registered(&settings);
        let ours = registered.iter().find(|entry| entry.is_ours && entry.event == self.event_name(own_name))?;
        let program = shlex::split(&ours.command)?.into_iter().next().filter(|program| program.starts_with('/'))?;
        rustix::fs::access(&program, Access::EXEC_OK).ok()?;
        let entries = self.entries(&shlex::try_quote(&program).ok()?, scope);
        let (_, entry) = entries.iter().find(|(own, _)| *own == own_name)?;
        Some(
            settings["hooks"][own_name].as_array()?.contains(entry)
                && settings["hooks"].as_object()?.values().all(Value::is_array)
                && self.format_version().is_none_or(|version| settings["version"] == version)
                && self.switches(scope, &settings).is_empty()
                && registered.iter().all(|entry| !entry.command.is_empty())
                && (scope != SettingsScope::Managed || metadata.uid() == 0 && metadata.mode() & 0o022 == 0),
        )
    }
}
