//! Another agent's event on its way to Claude Code's shape.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::fields::{Keys, RawObject};
use super::{Agent, output};
use crate::model::{Event, MAX_EVENT_BYTES, paths};

/// Each is judged by every hook within the one deadline, so more are refused at once.
const MAX_CALLS: usize = 5000;

/// An agent's name for a tool, Claude Code's, and the keys of its input that differ.
pub type Tools = &'static [(&'static str, &'static str, Keys)];

pub struct Draft {
    /// All but the tool's name, input and output.
    pub event: RawObject,
    /// Empty if the event is not about a tool.
    pub tool: String,
    pub input: RawObject,
    /// What the tool returned, as the agent's JSON.
    pub output: Option<String>,
    /// What turns a new input back into the agent's. `None` if nothing can.
    pub keys: Option<Keys>,
    /// The calls that Claude Code would make to the same end, each as a tool and its input.
    calls: Vec<(String, RawObject)>,
    bytes: usize,
}

impl Draft {
    pub fn new(mut event: RawObject) -> Self {
        let tool = event.text("tool_name").unwrap_or_default();
        let (object, sent) = (event.object("tool_input"), event.take("tool_input"));
        // A tool that takes plain text gets it under the key that its JSON form has.
        let input = object.or_else(|| Some(RawObject::default().with("input", sent?))).unwrap_or_default();
        let output = event.take("tool_response").map(|json| json.get().into());
        Self { event, tool, input, output, keys: Some(&[]), calls: Vec::new(), bytes: 0 }
    }

    pub fn name(&self) -> String {
        self.event.text("hook_event_name").unwrap_or_default()
    }

    pub fn cwd(&self) -> PathBuf {
        self.event.text("cwd").unwrap_or_default().into()
    }

    /// Gives the tool and its input Claude Code's names, if it is one of `tools`.
    pub fn rename_tool(&mut self, tools: Tools) {
        if let Some(&(_, name, keys)) = tools.iter().find(|(own, ..)| *own == self.tool) {
            self.tool = name.into();
            self.rename_keys(keys);
        }
    }

    pub fn rename_keys(&mut self, keys: Keys) {
        self.input.rename(keys.iter().copied());
        self.keys = self.keys.and(Some(keys));
    }

    /// Makes the tool's working folder the event's.
    pub fn enter(&mut self, folder: Option<String>) {
        if let Some(folder) = folder.filter(|folder| !folder.is_empty()) {
            self.event.set("cwd", absolute(&folder, &self.cwd()));
        }
    }

    pub fn add(&mut self, tool: &str, input: RawObject) -> Result<()> {
        self.bytes += input.json().len();
        ensure!(
            self.calls.len() < MAX_CALLS && self.bytes <= 3 * MAX_EVENT_BYTES,
            "the call does too much at once to be judged (the limit is {MAX_CALLS} steps); split it up"
        );
        self.calls.push((tool.into(), input));
        Ok(())
    }

    /// Adds the call as it stands. A file's path becomes absolute, as Claude Code sends it.
    pub fn add_own(&mut self) -> Result<()> {
        let mut input = self.input.clone();
        if let Some(path) = input.text("file_path").filter(|_| matches!(&*self.tool, "Read" | "Write" | "Edit")) {
            input.set("file_path", absolute(&path, &self.cwd()));
        }
        self.add(&self.tool.clone(), input)
    }

    /// Adds the call once for each value of one key, or as it stands if there are none.
    pub fn add_each(&mut self, key: &str, values: Vec<String>) -> Result<()> {
        if values.is_empty() {
            return self.add_own();
        }
        values.into_iter().try_for_each(|value| {
            self.input.set(key, value);
            self.add_own()
        })
    }

    /// One event for each call, and at least one. The first has the tool's output, which is thus judged once.
    pub fn finish(mut self, agent: Agent, sent: &Event) -> Result<Vec<Event>> {
        let finished = |fields: &RawObject| Ok(Event::parse(fields.json().into())?.translated_from(agent.name(), sent));
        if self.tool.is_empty() {
            return Ok(vec![finished(&self.event)?]);
        }
        if self.calls.is_empty() {
            self.add_own()?;
        }
        ensure!(self.event.json().len() * self.calls.len() <= MAX_EVENT_BYTES, "the event is too large to be judged");
        let mut text = self.output.as_deref().map(output::text_of);
        let mut tools = HashSet::new();
        let event = |(tool, input): (String, RawObject)| {
            let mut fields = self.event.clone().with("tool_name", &tool).with("tool_input", &input);
            if let Some(text) = text.as_mut().map(std::mem::take) {
                fields.set("tool_response", output::in_shape_of(&tool, &input, &text));
            }
            // For a hook that counts calls, and not files.
            if !tools.insert(tool) {
                fields.set("same_call", true);
            }
            finished(&fields)
        };
        self.calls.into_iter().map(event).collect()
    }
}

pub fn absolute(written: &str, base: &Path) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    paths::normal(&paths::absolute(written, base, &home)).to_string_lossy().into()
}
