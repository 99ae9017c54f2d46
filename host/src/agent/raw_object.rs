//! A JSON object whose members stay text, so that their depth and size cost one scan.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

/// Pairs of an agent's own key and Claude Code's.
pub type Keys = &'static [(&'static str, &'static str)];

#[derive(Clone, Debug, Default, Serialize)]
pub struct RawObject(IndexMap<String, Box<RawValue>>);

impl RawObject {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    /// A member's JSON, unless it is null.
    pub fn raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.get()).filter(|json| *json != "null")
    }

    pub fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    /// A member that is one string or a list of them.
    pub fn texts(&self, key: &str) -> Vec<String> {
        let list = self.raw(key).and_then(|json| serde_json::from_str(json).ok());
        list.unwrap_or_else(|| self.text(key).into_iter().collect())
    }

    /// As [`Self::texts`], for the member of a tool's input without which the call cannot be judged.
    pub fn required_texts(&self, key: &str) -> anyhow::Result<Vec<String>> {
        let texts = self.texts(key);
        anyhow::ensure!(!texts.is_empty(), "the call cannot be judged: its input has no text under `{key}`");
        Ok(texts)
    }

    /// A member that is an object, also one that was sent as a string of JSON.
    pub fn object(&self, key: &str) -> Option<Self> {
        Self::parse(self.raw(key)?).ok().or_else(|| Self::parse(&self.text(key)?).ok())
    }

    /// A member that is a list of objects.
    pub fn objects(&self, key: &str) -> Option<Vec<Self>> {
        let list: Vec<_> = serde_json::from_str(self.raw(key)?).ok()?;
        Some(list.into_iter().map(Self).collect())
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        if let Ok(value) = to_raw_value(&value) {
            self.0.insert(key.into(), value);
        }
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.set(key, value);
        self
    }

    pub fn with_json(self, key: &str, json: &str) -> serde_json::Result<Self> {
        Ok(self.with(key, serde_json::from_str::<&RawValue>(json)?))
    }

    /// These members with `later` laid over them.
    pub fn merged(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    pub fn take(&mut self, key: &str) -> Option<Box<RawValue>> {
        self.0.shift_remove(key)
    }

    /// Overwrites what was under the new key: the agent acts on its own key, so that is the one to judge.
    pub fn rename(&mut self, keys: impl IntoIterator<Item = (&'static str, &'static str)>) {
        for (from, to) in keys {
            if let Some(value) = self.take(from) {
                self.0.insert(to.into(), value);
            }
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
