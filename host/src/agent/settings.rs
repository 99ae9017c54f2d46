//! Edits the `hooks` of an agent's JSON settings file, and leaves every other byte of it as it was.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::{Value, json};

use super::Agent;
use super::entries::command_line;
use crate::hook::text;
use crate::store::files;

pub struct SettingsFile {
    pub path: PathBuf,
    /// Empty if there was no file.
    pub before: String,
    tree: CstRootNode,
}

impl Agent {
    /// Refuses a file that the agent would refuse too, so that our entries do not end up in one that is ignored.
    pub fn open(self, path: &Path) -> Result<SettingsFile> {
        let is_settings = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"settings"));
        SettingsFile::read(path, matches!(self, Self::Gemini | Self::Copilot) && is_settings)
    }
}

impl SettingsFile {
    /// Opens one of Claude Code's, which must be strict JSON.
    pub fn open(path: &Path) -> Result<Self> {
        Agent::Claude.open(path)
    }

    fn read(path: &Path, allows_comments: bool) -> Result<Self> {
        let before = files::read_text(path)?.unwrap_or_default();
        let json = Some(text::without_bom(&before)).filter(|json| !json.trim().is_empty()).unwrap_or("{}\n");
        let unreadable = |error: &dyn std::fmt::Display| {
            anyhow!("{} is not valid JSON, so it was left alone: {error}", path.display())
        };
        let strict = if allows_comments { &without_comments(json) } else { json };
        serde_json::from_str::<serde_json::Map<_, _>>(strict).map_err(|error| unreadable(&error))?;
        let tree = CstRootNode::parse(json, &ParseOptions::default()).map_err(|error| unreadable(&error))?;
        Ok(Self { path: path.into(), tree, before })
    }

    pub fn text(&self) -> String {
        let bom = &self.before[..self.before.len() - text::without_bom(&self.before).len()];
        format!("{bom}{}", self.tree)
    }

    pub fn json(&self) -> Value {
        self.tree.to_serde_value().unwrap_or_default()
    }

    pub fn is_changed(&self) -> bool {
        let text = self.text();
        text != self.before && !(self.before.trim().is_empty() && text.trim() == "{}")
    }

    /// Sets a top-level key, or removes it.
    pub fn set(&self, key: &str, value: Option<Value>) {
        let root = self.tree.object_value_or_set();
        match (root.get(key), value) {
            (Some(member), Some(value)) if self.json()[key] != value => member.set_value(to_input(&value)),
            (Some(member), None) => member.remove(),
            (None, Some(value)) => _ = root.append(key, to_input(&value)),
            _ => {}
        }
    }

    pub fn save(&self) -> Result<()> {
        // A file of hooks alone is not valid without them.
        if self.json() == json!({ "version": 1 }) && !self.path.is_symlink() {
            return std::fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()));
        }
        files::write_users(&self.path, self.text().as_bytes())
    }

    /// Removes one entry wherever it stands under this event and matcher, and any group or event that held only it.
    pub fn remove_entry(&self, event: &str, matcher: Option<&str>, entry: &Value) {
        let hooks = self.tree.object_value().and_then(|root| root.object_value("hooks"));
        let Some((event, groups)) = hooks.and_then(|it| it.get(event).zip(it.array_value(event))) else { return };
        let mut has_other_matcher =
            |group: &CstNode| group.to_serde_value().is_none_or(|group| group["matcher"].as_str() != matcher);
        if remove_ours(&groups, &|other| other == entry, &mut has_other_matcher) {
            event.remove();
        }
    }

    /// Makes `groups` the only entries whose command `is_ours`. One that is there already stays where it is.
    pub fn set_entries(&self, groups: &[(&str, Value)], is_ours: &dyn Fn(&str) -> bool) -> Result<()> {
        let misshapen = |what: &str| format!("{} was left alone: {what}", self.path.display());
        let root = self.tree.object_value_or_set();
        let mut missing = groups.to_vec();
        let events = root.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default();
        let mut emptied = Vec::new();
        for event in events {
            let (Some(name), Some(list)) =
                (event.name().and_then(|name| name.decoded_value().ok()), event.array_value())
            else {
                continue;
            };
            let mut is_wanted = |group: &CstNode| {
                let found = missing
                    .iter()
                    .position(|(wanted, value)| *wanted == name && group.to_serde_value().as_ref() == Some(value));
                found.map(|index| missing.remove(index)).is_some()
            };
            if remove_ours(&list, &|entry| is_ours(&command_line(entry)), &mut is_wanted) {
                emptied.push((event, list));
            }
        }
        for (name, group) in missing {
            let hooks = root.object_value_or_create("hooks").with_context(|| misshapen("`hooks` is not an object"))?;
            let list = hooks
                .array_value_or_create(name)
                .with_context(|| misshapen(&format!("`hooks.{name}` is not a list")))?;
            list.append(to_input(&group));
        }
        for (event, list) in emptied {
            if list.elements().is_empty() {
                event.remove();
                root.get("hooks")
                    .filter(|hooks| hooks.object_value().is_some_and(|it| it.properties().is_empty()))
                    .into_iter()
                    .for_each(|hooks| hooks.remove());
            }
        }
        Ok(())
    }
}

/// Removes our entries from one event's groups, and any group that held nothing else. Returns whether that emptied it.
fn remove_ours(
    groups: &CstArray,
    is_ours: &dyn Fn(&Value) -> bool,
    is_wanted: &mut dyn FnMut(&CstNode) -> bool,
) -> bool {
    let had_groups = !groups.elements().is_empty();
    for group in groups.elements().into_iter().filter(|group| !is_wanted(group)) {
        // Some agents have no groups, and so list the entries themselves.
        let nested = group.as_object().and_then(|group| group.array_value("hooks"));
        let entries = nested.map_or_else(|| vec![group.clone()], |list| list.elements());
        let count = entries.len();
        let runs_us = |entry: &CstNode| entry.to_serde_value().is_some_and(|entry| is_ours(&entry));
        let ours: Vec<_> = entries.into_iter().filter(runs_us).collect();
        if count > 0 && ours.len() == count {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    had_groups && groups.elements().is_empty()
}

/// `json` with each comment blanked, so that an error's position stays true.
fn without_comments(json: &str) -> String {
    let mut bytes = json.as_bytes().to_vec();
    let mut scanner = Scanner::new(json, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let comment = &mut bytes[scanner.token_start()..scanner.token_end()];
            comment.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), to_input(value))).collect())
        }
    }
}
