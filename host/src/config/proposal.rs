//! The config entry that a plugin asks for, and how it combines with what a person has written.

use anyhow::Result;
use toml::{Table, Value};

use crate::model::Manifest;

/// The keys of a hook on which a manifest has a say.
pub const KEYS: [&str; 6] = ["events", "matcher", "if", "on-error", "limits", "grant"];

/// What a manifest asks for, as the keys of a `[hooks.NAME]` table. When it runs is written out too: the config then
/// says all that was approved, and a hook whose plugin is missing fails only where it would have run.
pub fn asked(manifest: Option<&Manifest>) -> Result<Table> {
    let mut keys = manifest.map(Table::try_from).transpose()?.unwrap_or_default();
    keys.retain(|key, _| KEYS.contains(&key));
    Ok(keys)
}

/// Lays `more` over a hook's `keys`. Tables merge, and so do the lists of its grant.
pub fn overlay(keys: &mut Table, more: Table) {
    for (key, value) in more {
        match (keys.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) if key == "grant" => add_grants(old, new),
            (Some(Value::Table(old)), Value::Table(new)) => overlay(old, new),
            (_, value) => _ = keys.insert(key, value),
        }
    }
}

/// Adds `more` to a table of `grants`, so that a list has the items of both.
pub fn add_grants(grants: &mut Table, more: Table) {
    for (key, value) in more {
        match (grants.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => old.extend(new),
            (Some(Value::Array(old)), Value::Array(mut new)) => {
                new.retain(|item| !old.contains(item));
                old.extend(new);
            }
            (_, value) => _ = grants.insert(key, value),
        }
    }
}

/// Makes in `written` the changes from what the `old` version asked for to what the `new` one does. What a person
/// has added, taken out or set otherwise stays so.
pub fn follow(written: &mut Table, old: &Table, new: &Table) {
    follow_in("", written, old, new);
}

/// Adds to the `events` that are `written` those that are `asked` for.
pub fn add_events(written: &mut Table, asked: &Table) {
    if let Some(Value::Array(events)) = written.get_mut("events") {
        *events = follow_list(events, &[], list(asked.get("events")));
    }
}

/// `parent` is the key of the table that is `written`.
fn follow_in(parent: &str, written: &mut Table, old: &Table, new: &Table) {
    let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
    for key in keys.filter(|&key| old.get(key) != new.get(key)) {
        let (now, old, new) = (written.get(key), old.get(key), new.get(key));
        let followed = match old.or(new) {
            _ if now == old => new.cloned(),
            Some(Value::Table(_)) => {
                let table = |value: Option<&Value>| value.and_then(Value::as_table).cloned().unwrap_or_default();
                let mut now = table(now);
                follow_in(key, &mut now, &table(old), &table(new));
                Some(now.into())
            }
            Some(Value::Array(_)) if parent == "grant" => {
                let items = follow_list(list(now), list(old), list(new));
                if items.is_empty() { None } else { Some(items.into()) }
            }
            _ => now.or(new).cloned(),
        };
        match followed {
            Some(value) => written.insert(key.clone(), value),
            None => written.remove(key),
        };
    }
}

/// `now` without what the new version has dropped, and with what it has added.
fn follow_list(now: &[Value], old: &[Value], new: &[Value]) -> Vec<Value> {
    let kept = now.iter().filter(|item| new.contains(item) || !old.contains(item));
    let added = new.iter().filter(|item| !old.contains(item) && !now.contains(item));
    kept.chain(added).cloned().collect()
}

fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
