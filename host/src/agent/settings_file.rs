//! Edits the `hooks` of an agent's JSON settings file, and leaves every other byte of it as it was.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};

use super::json_text::{Comments, JsonText};
use super::{Agent, HookEntry};
use crate::model::text;
use crate::store::files;

pub struct SettingsFile {
    agent: Agent,
    pub path: PathBuf,
    /// Empty if there was no file.
    pub before: String,
    pub existed: bool,
    now: JsonText,
    /// The white space that the file is to hold in place of JSON.
    blank: Option<String>,
}

impl Agent {
    /// Refuses a file that the agent cannot parse either.
    pub fn open(self, path: &Path) -> Result<SettingsFile> {
        self.settings_from(path, files::read_text(path)?)
    }

    /// The file at `path` as if it held `text`.
    pub fn settings_from(self, path: &Path, text: Option<String>) -> Result<SettingsFile> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_settings = name.starts_with("settings") || name.starts_with("config");
        let (existed, before) = (text.is_some(), text.unwrap_or_default());
        let json = if is_blank(&before) { "{}\n" } else { text::without_bom(&before) };
        let comments =
            if is_settings && self.profile().settings_have_comments { Comments::Allowed } else { Comments::Refused };
        let now = JsonText::parse(json.into(), comments)
            .map_err(|error| anyhow!("{} is not valid JSON, so it was left alone: {error}", path.display()))?;
        Ok(SettingsFile { agent: self, path: path.into(), before, existed, now, blank: None })
    }

    /// Opens a file only if the agent would take its hooks.
    pub fn open_accepted(self, path: &Path) -> Result<SettingsFile> {
        let settings = self.open(path)?;
        match self.adapter().rejected_value(settings.json()) {
            Some(fault) => bail!("in {}, {fault}", path.display()),
            None => Ok(settings),
        }
    }

    /// Whether the file can be read, and has an entry such as `install` writes.
    pub fn is_installed_in(self, path: &Path) -> bool {
        self.open(path).is_ok_and(|settings| self.profile().has_our_entry(settings.json()))
    }
}

impl SettingsFile {
    pub fn text(&self) -> String {
        if let Some(blank) = &self.blank {
            return blank.clone();
        }
        let bom = &self.before[..self.before.len() - text::without_bom(&self.before).len()];
        format!("{bom}{}", self.now)
    }

    pub fn json(&self) -> &Value {
        self.now.value()
    }

    pub fn entries(&self) -> Vec<HookEntry> {
        self.agent.profile().entries_in(self.json())
    }

    pub fn was_blank(&self) -> bool {
        is_blank(&self.before)
    }

    pub fn is_changed(&self) -> bool {
        if self.was_blank() { *self.json() != json!({}) } else { self.text() != self.before }
    }

    /// Makes the file hold just the white space `blank`, if no setting is left in it.
    pub fn empty_to(&mut self, blank: String) {
        let has_comments = self.now.to_string().contains('/');
        if (*self.json() == json!({}) || self.has_only_version()) && !has_comments && is_blank(&blank) {
            self.blank = Some(blank);
        }
    }

    /// Fails if the file is no longer as it was read.
    pub fn save(&self) -> Result<()> {
        // A file of hooks alone is not valid without them.
        if self.has_only_version() && self.blank.is_none() && !self.path.is_symlink() {
            return files::remove_unchanged(&self.path, &self.before);
        }
        files::write_edited(&self.path, &self.before, &self.text())
    }

    fn has_only_version(&self) -> bool {
        *self.json() == json!({ "version": 1 })
    }

    pub fn save_if_changed(&self) -> Result<()> {
        if self.is_changed() { self.save() } else { Ok(()) }
    }

    /// Sets a top-level key, or removes it.
    pub fn set(&mut self, key: &str, value: Option<Value>) -> Result<()> {
        if self.json().get(key) == value.as_ref() {
            return Ok(());
        }
        self.now.remove(&format!("/{key}"))?;
        value.map_or(Ok(()), |value| self.now.append("", Some(key), &value))
    }

    /// A member's value as it is written.
    pub fn written(&self, pointer: &str) -> Option<String> {
        self.now.written(pointer).map(String::from)
    }

    /// Sets the member at `pointer`, and makes the object that holds it if need be.
    pub fn put(&mut self, pointer: &str, json: &str) -> Result<()> {
        if self.json().pointer(pointer).is_some() {
            return self.now.replace(pointer, json);
        }
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        let value = serde_json::from_str(json)?;
        match self.json().pointer(parent) {
            Some(Value::Object(_)) => self.now.append(parent, Some(key), &value),
            Some(_) => bail!("{} was left alone: `{}` is not an object", self.path.display(), &parent[1..]),
            None => self.put(parent, &json!({ key: value }).to_string()),
        }
    }

    /// Removes the member at `pointer`, and whatever held only that.
    pub fn remove_at(&mut self, pointer: &str) -> Result<()> {
        self.now.remove(self.outermost_holding_only(pointer))
    }

    /// Makes `groups` hookcell's only entries. One that is there already stays where it is.
    pub fn set_ours(&mut self, groups: &[(&str, Value)]) -> Result<()> {
        let kept = groups.iter().map(|(event, group)| self.add(event, group)).collect::<Result<Vec<_>>>()?;
        let is_kept = |entry: &HookEntry| kept.iter().any(|group| Path::new(&entry.pointer).starts_with(group));
        // From the end, so that the pointers of the rest stay true.
        for entry in self.entries().iter().rev().filter(|entry| entry.is_ours && !is_kept(entry)) {
            if self.json().pointer(&entry.pointer).is_some() {
                self.remove_at(&entry.pointer)?;
            }
        }
        Ok(())
    }

    /// Adds a group to an event's list unless it is there, and returns its pointer.
    pub fn add(&mut self, event: &str, group: &Value) -> Result<String> {
        let list = format!("/hooks/{event}");
        let groups = self.json()["hooks"][event].as_array().map_or(&[][..], Vec::as_slice);
        if let Some(index) = groups.iter().position(|other| other == group) {
            return Ok(format!("{list}/{index}"));
        }
        let pointer = format!("{list}/{}", groups.len());
        self.append_group(event, group)?;
        Ok(pointer)
    }

    fn append_group(&mut self, event: &str, group: &Value) -> Result<()> {
        let path = self.path.display();
        let Some(hooks) = self.json().get("hooks") else {
            return self.now.append("", Some("hooks"), &json!({ event: [group] }));
        };
        let Some(hooks) = hooks.as_object() else { bail!("{path} was left alone: `hooks` is not an object") };
        match hooks.get(event) {
            None => self.now.append("/hooks", Some(event), &json!([group])),
            Some(Value::Array(_)) => self.now.append(&format!("/hooks/{event}"), None, group),
            Some(_) => bail!("{path} was left alone: `hooks.{event}` is not a list"),
        }
    }

    fn outermost_holding_only<'a>(&self, pointer: &'a str) -> &'a str {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        if parent.is_empty() {
            return pointer;
        }
        let is_alone = match self.json().pointer(parent) {
            Some(Value::Array(items)) => items.len() == 1,
            // A group is nothing without its `hooks`, whatever its matcher.
            Some(Value::Object(members)) => members.len() == 1 || key == "hooks",
            _ => false,
        };
        if is_alone { self.outermost_holding_only(parent) } else { pointer }
    }
}

fn is_blank(file: &str) -> bool {
    text::without_bom(file).trim().is_empty()
}
