//! Live events, kept with their credentials masked so that a plugin's author can make cases of them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Folders, files};
use crate::model::{Event, MAX_EVENT_BYTES, Manifest, Name, sensitive};

/// While this is 1, `hookcell run` keeps the latest event of each kind and tool.
pub const VARIABLE: &str = "HOOK_CAPTURE";
/// How captured events and cases write the project and the home folder.
pub const PROJECT: &str = "{project}";
pub const HOME: &str = "{home}";

fn folder(folders: &Folders) -> PathBuf {
    folders.data().join("captured")
}

pub fn keep(event: &Event, root: &Path, folders: &Folders) -> Result<()> {
    let name = Name::from_lossy(&format!("{}.{}", event.name(), event.tool_name().unwrap_or_default()));
    let mut fields: Value = serde_json::from_str(event.json())?;
    scrub("", &mut fields, &[(root, PROJECT), (&folders.home, HOME)]);
    files::write_private(&folder(folders).join(format!("{name}.json")), format!("{fields:#}\n").as_bytes())
}

/// Masks credentials, and writes this machine's folders as a case does.
fn scrub(key: &str, value: &mut Value, folders: &[(&Path, &str)]) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| scrub(key, value, folders)),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(key, item, folders)),
        Value::String(text) if sensitive::is_credential(key, text) => *text = sensitive::MASK.into(),
        Value::String(text) => {
            *text = sensitive::mask(text).into();
            for (folder, written) in folders.iter().filter(|(folder, _)| folder.parent().is_some()) {
                *text = text.replace(&*folder.to_string_lossy(), written);
            }
        }
        _ => {}
    }
}

/// The newest captured event that a plugin with this manifest would get.
pub fn latest(manifest: Option<&Manifest>, folders: &Folders) -> Result<Event> {
    let mut kept: Vec<_> = fs::read_dir(folder(folders)).into_iter().flatten().flatten().collect();
    kept.sort_by_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
    let mut events =
        kept.iter().rev().filter_map(|it| Event::parse(files::read(&it.path(), MAX_EVENT_BYTES as u64).ok()?).ok());
    let suits = |manifest: &Manifest, event: &Event| {
        manifest.events.iter().all(|names| names.iter().any(|name| **name == *event.name()))
            && manifest.matcher.iter().all(|matcher| matcher.matches(event))
    };
    events.find(|event| manifest.is_none_or(|manifest| suits(manifest, event))).with_context(|| {
        format!("no event for this plugin has been captured; start the agent with {VARIABLE}=1 and let one happen")
    })
}
