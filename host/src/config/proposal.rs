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

/// Lays `more` over `keys`. Tables merge, and so do the lists of a grant.
pub fn overlay(keys: &mut Table, more: Table, in_grant: bool) {
    for (key, value) in more {
        match (keys.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => overlay(old, new, key == "grant"),
            (Some(Value::Array(old)), Value::Array(mut new)) if in_grant => {
                new.retain(|item| !old.contains(item));
                old.extend(new);
            }
            (_, value) => _ = keys.insert(key, value),
        }
    }
}

/// Makes in `written` the changes from what the `old` version asked for to what the `new` one does. What a person
/// has added, taken out or set otherwise stays so.
pub fn follow(written: &mut Table, old: &Table, new: &Table, in_grant: bool) {
    let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
    for key in keys.filter(|&key| old.get(key) != new.get(key)) {
        let (now, old, new) = (written.get(key), old.get(key), new.get(key));
        let followed = match old.or(new) {
            _ if now == old => new.cloned(),
            Some(Value::Table(_)) => {
                let [mut now, old, new] =
                    [now, old, new].map(|it| it.and_then(Value::as_table).cloned().unwrap_or_default());
                follow(&mut now, &old, &new, key == "grant");
                Some(now.into())
            }
            Some(Value::Array(_)) if in_grant => {
                let [mut now, old, mut new] =
                    [now, old, new].map(|it| it.and_then(Value::as_array).cloned().unwrap_or_default());
                now.retain(|item| new.contains(item) || !old.contains(item));
                new.retain(|item| !old.contains(item) && !now.contains(item));
                Some([now, new].concat()).filter(|items| !items.is_empty()).map(Value::from)
            }
            _ => now.or(new).cloned(),
        };
        match followed {
            Some(value) => written.insert(key.clone(), value),
            None => written.remove(key),
        };
    }
}
