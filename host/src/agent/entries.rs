//! Reads the hook entries in an agent's settings.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::{Profile, SettingsScope, arguments_of, command_line, is_ours};
use crate::model::{sensitive, text};

const MAX_COMMAND_BYTES: usize = 120;

/// A settings file that an agent loads.
pub struct LoadedFile {
    pub scope: SettingsScope,
    pub path: PathBuf,
    pub json: Value,
}

/// A hook entry in a settings file.
#[derive(Debug)]
pub struct HookEntry {
    /// By Claude Code's name, where it has one.
    pub event: String,
    pub matcher: Option<String>,
    /// A shell line, with any `args` quoted into it. It is empty for other kinds of hook, such as `http`.
    pub command: String,
    /// Whether it sets the folder that the command starts in.
    pub has_own_folder: bool,
    pub timeout: Duration,
    /// Whether a crash blocks the action. `None` if the agent has no such setting.
    pub fails_closed: Option<bool>,
    /// Whether the agent runs it on every such event, and waits for it.
    pub sees_all: bool,
    /// Whether it runs hookcell's configured hooks, as the entries of `install` do.
    pub is_ours: bool,
    /// Whether it runs something other than hookcell, and so outside the sandbox.
    pub is_native: bool,
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
}

impl HookEntry {
    /// Its command, fit to be shown.
    pub fn shown(&self) -> String {
        text::clean(&sensitive::mask(&self.command), MAX_COMMAND_BYTES).replace('\n', " ")
    }
}

impl Profile {
    /// Every hook entry in the JSON of a file that this agent loads.
    pub fn entries_in(&self, settings: &Value) -> Vec<HookEntry> {
        let mut found = Vec::new();
        for (event, list) in settings["hooks"].as_object().into_iter().flatten() {
            let escaped = event.replace('~', "~0").replace('/', "~1");
            for (index, item) in list.as_array().into_iter().flatten().enumerate().filter(|(_, it)| it.is_object()) {
                let pointer = format!("/hooks/{escaped}/{index}");
                let Some(group) = item["hooks"].as_array() else {
                    found.push(self.read_entry(event, item, item, pointer));
                    continue;
                };
                for (index, entry) in group.iter().enumerate() {
                    found.push(self.read_entry(event, item, entry, format!("{pointer}/hooks/{index}")));
                }
            }
        }
        found
    }

    /// Whether these settings have an entry such as `install` writes.
    pub fn has_our_entry(&self, settings: &Value) -> bool {
        self.entries_in(settings).iter().any(|entry| entry.is_ours)
    }

    /// An entry that lies in no group is its own `group`.
    fn read_entry(&self, event: &str, group: &Value, entry: &Value, pointer: String) -> HookEntry {
        let command = command_line(entry);
        let matcher = group["matcher"].as_str();
        let matches_all = matcher.is_none_or(|matcher| matches!(matcher, "" | "*" | ".*")) && entry["if"].is_null();
        let is_awaited = entry["async"] != true && entry["asyncRewake"] != true;
        HookEntry {
            event: self.event_name(event).into(),
            matcher: matcher.map(String::from),
            has_own_folder: entry["cwd"].as_str().is_some_and(|folder| folder != "."),
            timeout: self.timeout_in(entry).unwrap_or(self.timeout.default),
            fails_closed: self.fail_closed.as_ref().map(|it| entry[it.key] == (it.value)() && is_awaited),
            sees_all: matches_all && is_awaited,
            is_ours: is_ours(&command),
            is_native: arguments_of("run", &command).is_none(),
            command,
            pointer,
        }
    }

    fn timeout_in(&self, entry: &Value) -> Option<Duration> {
        let units = entry[self.timeout.key].as_f64().or(entry["timeout"].as_f64())?;
        Duration::try_from_secs_f64(units * self.timeout.unit.as_secs_f64()).ok()
    }
}
