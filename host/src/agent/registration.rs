//! The entries with which an agent calls hookcell, and the switches that keep it from doing so.

use serde_json::{Value, json};

use super::{Agent, SettingsScope, Switch};
use crate::model::{EventKind, Role};

impl Agent {
    /// What `install` puts in the list of each event, by the agent's name for that. `program` is quoted for the shell.
    pub fn our_entries(self, program: &str, scope: SettingsScope) -> Vec<(&'static str, Value)> {
        let run = format!("{program} run{}", self.adapter().entry_flags(scope));
        self.adapter().events().into_iter().map(|(own, kind)| (own, self.our_entry(&run, kind, scope))).collect()
    }

    fn our_entry(self, run: &str, kind: EventKind, scope: SettingsScope) -> Value {
        let profile = self.profile();
        // The arguments stay in `command`: most agents drop `args`, also from Claude Code's files.
        let mut entry = json!({ "type": "command", profile.command_key: format!("{run} --event {}", kind.name) });
        let timeout = self.adapter().timeout(kind).as_millis() / profile.timeout.unit.as_millis();
        entry[profile.timeout.key] = (timeout as u64).into();
        if let Some(variables) = self.adapter().entry_variables(scope) {
            entry["env"] = variables;
        }
        if let Some(fail_closed) = &profile.fail_closed
            && kind.role == Role::Guarded
        {
            entry[fail_closed.key] = (fail_closed.value)();
        }
        if profile.grouped { json!({ "hooks": [entry] }) } else { entry }
    }

    /// The settings in a file of that scope which switch hooks off.
    pub fn switches(self, scope: SettingsScope, settings: &Value) -> Vec<Switch> {
        if !self.adapter().heeds_switches_in(settings) {
            return Vec::new();
        }
        self.profile().switches.iter().copied().filter(|switch| switch.is_thrown(scope, settings)).collect()
    }
}
