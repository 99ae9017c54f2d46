//! The config entry that a plugin asks for.

use std::path::Path;

use anyhow::Result;
use toml::{Table, Value};

use crate::config::Entry;
use crate::hook::{Hook, Layer, Manifest, Name};
use crate::plugin::{Candidate, Plugins};

/// The keys that say when a hook runs and what its failure does.
pub const TRIGGER_KEYS: [&str; 4] = ["events", "matcher", "if", "on-error"];

/// What a manifest asks for, as the keys of a `[hooks.NAME]` table. When it runs is written out too: the config then
/// says all that was approved, and a hook whose plugin is missing fails only where it would have run.
pub fn asked(manifest: Option<&Manifest>) -> Result<Table> {
    let mut keys = manifest.map(Table::try_from).transpose()?.unwrap_or_default();
    keys.retain(|key, _| TRIGGER_KEYS.contains(&key) || key == "limits" || key == "grant");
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

/// The manifest's name, else the last name in the source.
pub fn name(candidate: &Candidate) -> Name {
    let source = candidate.source.to_string();
    let last = source.rsplit('/').next().and_then(|last| last.split([':', '@', '?']).next()).unwrap_or_default();
    let from_source = || Name::from_lossy(&Path::new(last).file_stem().unwrap_or_default().to_string_lossy());
    candidate.plugin.manifest.as_ref().map_or_else(from_source, |manifest| manifest.name.clone())
}

/// The hook that `keys` would make of a plugin that is not kept yet. It leaves no trace in the cache.
pub fn hook(candidate: &Candidate, name: Name, layer: Layer, keys: &Table, plugins: &Plugins) -> Result<Hook> {
    let entry: Entry = keys.clone().try_into()?;
    let uncached = Plugins { cache: None, ..*plugins };
    Ok(Hook {
        plugin: Ok(candidate.plugin.clone()),
        ..entry.into_hook(name, layer, candidate.source.clone(), &uncached)
    })
}
