use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::index::{Index, mend_surrogates};
use super::{EventKind, text};

/// A larger event is refused.
pub const MAX_EVENT_BYTES: usize = 64 << 20;

/// One event, in Claude Code's shape. Its text is kept as it came, so unknown fields reach plugins untouched.
#[derive(Clone, Debug)]
pub struct Event {
    json: Arc<String>,
    index: Index,
    name: String,
    agent: &'static str,
    /// What the agent sent, where that had another shape.
    original: Option<Arc<String>>,
}

impl Event {
    /// Reads a JSON object. It need not have a name yet: that is for the agent's adapter to check.
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        ensure!(bytes.len() <= MAX_EVENT_BYTES, "the event is larger than the limit of {} MiB", MAX_EVENT_BYTES >> 20);
        ensure!(!bytes.trim_ascii().is_empty(), "the event is empty; hookcell expects one JSON object");
        mend_surrogates(&mut bytes);
        let mut json =
            String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        json.drain(..json.len() - text::without_bom(&json).len());
        let index = Index::new(&json).context("the event is not one JSON object")?;
        let mut event = Self { json: Arc::new(json), index, name: String::new(), agent: "claude", original: None };
        event.name = event.text(&["hook_event_name"]).unwrap_or_default();
        Ok(event)
    }

    /// Records that this event was made from what another agent sent.
    pub fn translated_from(self, agent: &'static str, original: &Self) -> Self {
        Self { agent, original: Some(original.json.clone()), ..self }
    }

    pub fn without_original(self) -> Self {
        Self { original: None, ..self }
    }

    pub fn has_original(&self) -> bool {
        self.original.is_some()
    }

    /// This event with a top-level field set to `json`. The original is dropped, as it holds what was replaced.
    pub fn with_field(&self, key: &str, json: &str) -> Result<Self> {
        let changed = Self::parse(self.index.render(&self.json, Some((key, json))).into_bytes())?;
        Ok(Self { agent: self.agent, ..changed })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> EventKind {
        EventKind::named(&self.name).unwrap_or(EventKind::UNKNOWN)
    }

    pub fn agent(&self) -> &'static str {
        self.agent
    }

    pub fn json(&self) -> &Arc<String> {
        &self.json
    }

    pub fn original(&self) -> &str {
        self.original.as_ref().unwrap_or(&self.json)
    }

    /// The JSON at a path of keys.
    pub fn field(&self, path: &[impl AsRef<str>]) -> Option<Cow<'_, str>> {
        if path.is_empty() { Some(self.json.as_str().into()) } else { self.index.get(&self.json, path) }
    }

    /// The string at a path of keys.
    pub fn text(&self, path: &[&str]) -> Option<String> {
        serde_json::from_str(&self.field(path)?).ok()
    }

    pub fn session_id(&self) -> String {
        self.text(&["session_id"]).unwrap_or_default()
    }

    pub fn tool_name(&self) -> Option<String> {
        self.text(&["tool_name"])
    }

    pub fn command(&self) -> Option<String> {
        self.text(&["tool_input", "command"])
    }

    /// The file or folder that the event names.
    pub fn file_path(&self) -> Option<String> {
        let of_tool = ["file_path", "notebook_path", "path"].iter().find_map(|key| self.text(&["tool_input", key]));
        of_tool.or_else(|| self.text(&["file_path"]))
    }
}
