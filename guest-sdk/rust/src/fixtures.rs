//! Events that are made from JSON, where there is no host.

use serde_json::{Value, json};

use crate::event::Event;
use crate::source::Source;

/// Events for native unit tests. They happen in `/home/dev/project`, in UTC, for a user whose home is `/home/dev`.
impl Event {
    /// An event with these fields, and a `cwd` and `session_id` if they have none.
    pub fn new(mut event: Value) -> Self {
        for (key, default) in [("cwd", Source::PROJECT_ROOT), ("session_id", "test-session")] {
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
