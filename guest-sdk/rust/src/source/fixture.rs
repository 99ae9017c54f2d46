use std::collections::BTreeMap;

use crate::{Event, Value, json};

const HOME: &str = "/home/dev";
const PROJECT_ROOT: &str = "/home/dev/project";

#[derive(Debug, Default)]
pub(crate) struct Source {
    event: Value,
    config: serde_json::Map<String, Value>,
    links: BTreeMap<String, String>,
}

/// Events for native unit tests. They happen in `/home/dev/project`, in UTC, for a user whose home is `/home/dev`.
impl Event {
    /// An event with these fields, and a `cwd` and `session_id` if they have none.
    pub fn new(mut event: Value) -> Self {
        for (key, default) in [("cwd", PROJECT_ROOT), ("session_id", "test-session")] {
            if event[key].is_null() {
                event[key] = default.into();
            }
        }
        Self { source: Source { event, ..Source::default() } }
    }

    pub fn pre_tool_use(tool: &str, input: Value) -> Self {
        Self::new(json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }))
    }

    pub fn bash(command: &str) -> Self {
        Self::pre_tool_use("Bash", json!({ "command": command }))
    }

    /// Sets the hook's `config` table.
    ///
    /// # Panics
    /// If `config` is not an object.
    pub fn with_config(mut self, config: Value) -> Self {
        self.source.config = serde_json::from_value(config).expect("a hook's config is an object");
        self
    }

    /// Makes [`Event::real_path`] answer `target` for `path`.
    pub fn with_link(mut self, path: &str, target: &str) -> Self {
        self.source.links.insert(path.into(), target.into());
        self
    }
}

impl Source {
    pub fn field(&self, path: &[&str]) -> Option<String> {
        path.iter().try_fold(&self.event, |value, key| value.get(key)).map(Value::to_string)
    }

    pub fn agent(&self) -> String {
        "claude".into()
    }

    pub fn original(&self) -> String {
        self.event.to_string()
    }

    pub fn hook_name(&self) -> String {
        "test".into()
    }

    pub fn config(&self) -> String {
        Value::Object(self.config.clone()).to_string()
    }

    pub fn project_root(&self) -> String {
        PROJECT_ROOT.into()
    }

    pub fn home(&self) -> String {
        HOME.into()
    }

    pub fn real_path(&self, path: &str) -> Option<String> {
        self.links.get(path).cloned()
    }

    pub fn utc_offset(&self, _unix_seconds: i64) -> i32 {
        0
    }
}
