//! Another agent's event on its way to Claude Code's shape.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::raw_object::{Keys, RawObject};
use super::{Profile, output};
use crate::model::{Event, MAX_EVENT_BYTES, paths};

/// Each is judged by every hook within the one deadline, so more are refused at once.
const MAX_CALLS: usize = 5000;

/// An agent's name for a tool, Claude Code's, and the keys of its input that differ.
pub type Tools = &'static [(&'static str, &'static str, Keys)];

/// What an agent sent, in Claude Code's shape.
pub struct Translation {
    /// One, or several for a call that touches several files.
    pub events: Vec<Event>,
    /// What turns a new input back into the agent's. `None` if nothing can.
    pub input_keys: Option<Keys>,
}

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
    /// The size of those calls' inputs.
    bytes: usize,
}

impl Draft {
    /// Renames what `profile` lists, and leaves the rest of the translation to `adapt`.
    pub fn translate(
        profile: &Profile,
        sent: &Event,
        event_name: &str,
        adapt: fn(&mut Self, &Event) -> Result<()>,
    ) -> Result<Translation> {
        let mut fields = RawObject::parse(sent.json())?.with("hook_event_name", event_name);
        fields.rename(profile.fields.iter().copied());
        let mut draft = Self::new(fields);
        adapt(&mut draft, sent)?;
        let keys = draft.keys;
        let events = draft.finish(profile.name, sent)?;
        // A new input for one of several events is no input for the whole call.
        let input_keys = if events.len() == 1 { keys } else { None };
        Ok(Translation { events, input_keys })
    }

    fn new(mut event: RawObject) -> Self {
        let tool = event.text("tool_name").unwrap_or_default();
        let object = event.object("tool_input");
        let input = match (object, event.take("tool_input")) {
            (Some(object), _) => object,
            // A tool that takes plain text gets it under the key that its JSON form has.
            (None, Some(text)) => RawObject::default().with("input", text),
            (None, None) => RawObject::default(),
        };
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
        if self.keys.is_some() {
            self.keys = Some(keys);
        }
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
        if matches!(&*self.tool, "Read" | "Write" | "Edit")
            && let Some(path) = input.text("file_path")
        {
            input.set("file_path", absolute(&path, &self.cwd()));
        }
        self.add(&self.tool.clone(), input)
    }

    /// Adds the call once for each value of one key, or as it stands if there are none.
    pub fn add_each(&mut self, key: &str, values: Vec<String>) -> Result<()> {
        if self.input.objects(key).is_some_and(|list| list.is_empty()) {
            self.input.take(key);
        }
        if values.is_empty() {
            return self.add_own();
        }
        for value in values {
            self.input.set(key, value);
            self.add_own()?;
        }
        Ok(())
    }

    /// One event for each call, and at least one. The first has the tool's output, which is thus judged once.
    fn finish(mut self, agent: &'static str, sent: &Event) -> Result<Vec<Event>> {
        let finished = |fields: &RawObject| Ok(Event::parse(fields.json().into())?.translated_from(agent, sent));
        if self.tool.is_empty() {
            return Ok(vec![finished(&self.event)?]);
        }
        if self.calls.is_empty() {
            self.add_own()?;
        }
        ensure!(self.event.json().len() * self.calls.len() <= MAX_EVENT_BYTES, "the event is too large to be judged");
        if self.output.is_none() && self.name() == "PostToolUse" {
            // The output is under a key that is not known, so a hook that masks gets all that may hold it.
            self.output = Some(self.event.json());
        }
        let mut text = self.output.as_deref().map(output::text_of);
        let mut tools = HashSet::new();
        let event = |(tool, input): (String, RawObject)| {
            let mut fields = self.event.clone().with("tool_name", &tool).with("tool_input", &input);
            if let Some(text) = text.as_mut().map(std::mem::take) {
                fields.set("tool_response", output::in_shape_of(&tool, &input, &text));
            }
            // This lets a hook count calls, and not files.
            if !tools.insert(tool) {
                fields.set("same_call", true);
            }
            finished(&fields)
        };
        self.calls.into_iter().map(event).collect()
    }
}

pub fn absolute(written: &str, base: &Path) -> String {
    let home = crate::platform::account::home_folder().unwrap_or_default();
    paths::normal(&paths::absolute(written, base, &home)).to_string_lossy().into()
}
