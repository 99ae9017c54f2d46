//! One hook as a whole.

use std::fmt::Write;

use serde_json::{Value, json};

use super::cautions::cautions;
use super::grants::{self, allows};
use super::layout::{field, prose, shown, warnings};
use crate::cli::terminal::{BOLD, DIM};
use crate::model::{Hook, Limits, Mode, OnError, Source};
use crate::plugin::signature::PublicKey;

/// What a hook is, when it runs and what it may do.
pub fn hook(hook: &Hook) -> String {
    let manifest = hook.manifest();
    let mut text = format!("{BOLD}{}{BOLD:#}", hook.name);
    if let Some(manifest) = manifest {
        let _ = write!(text, " {}", prose(&manifest.version));
        if !manifest.description.is_empty() {
            let _ = write!(text, "  {DIM}{}{DIM:#}", prose(&manifest.description));
        }
    }
    text += "\n";
    text += &field("From", [shown(&hook.source.to_string())]);
    text += &match &hook.plugin {
        Ok(_) if matches!(hook.source, Source::Command(_)) => {
            field("Pinned", ["only this line is, and not the scripts that it runs".into()])
        }
        Ok(plugin) => field("SHA-256", [plugin.digest.to_string()]),
        Err(cause) => field("Problem", [prose(&cause.to_string())]),
    };
    text + &conduct(hook)
}

/// When a hook runs and what it may do.
fn conduct(hook: &Hook) -> String {
    let mut text = field("Runs", [when(hook)]);
    text += &field("Failure", [on_failure(hook.on_error).into()]);
    text += &field("Limits", limits(&hook.limits));
    let allowed = allowed_to(hook);
    text += &field("May", if allowed.is_empty() { vec![grants::NOTHING.into()] } else { allowed });
    text += &warnings(cautions(&hook.grants));
    text.trim_end().into()
}

fn allowed_to(hook: &Hook) -> Vec<String> {
    let standard: &[&str] = if matches!(hook.source, Source::Command(_)) { &grants::STANDARD } else { &[] };
    standard.iter().map(ToString::to_string).chain(allows(&hook.grants)).collect()
}

pub fn json(hook: &Hook) -> Value {
    let plugin = hook.plugin.as_ref().ok();
    json!({
        "name": hook.name,
        "layer": hook.layer,
        "plugin": hook.source.to_string(),
        "sha256": plugin.map(|plugin| &plugin.digest),
        "problem": hook.plugin.as_ref().err().map(ToString::to_string),
        "manifest": plugin.map(|plugin| &plugin.manifest),
        "mode": hook.mode,
        "events": hook.events,
        "matcher": hook.matcher,
        "if": hook.condition,
        "on-error": hook.on_error,
        "limits": hook.limits,
        "grant": hook.grants,
        "refuse": hook.refused,
        "allows": allowed_to(hook),
        "cautions": cautions(&hook.grants),
    })
}

pub fn signers(keys: &[PublicKey]) -> String {
    field("Signed", keys.iter().map(|key| format!("by the key {}", key.fingerprint().short())))
}

pub fn when(hook: &Hook) -> String {
    let events = hook.events.as_ref().map(|events| events.iter().map(|event| &**event).collect::<Vec<_>>().join(", "));
    let parts = [
        Some(format!("on {}", events.as_deref().unwrap_or("every event"))),
        hook.matcher.clone().map(|matcher| format!("for {}", shown(&String::from(matcher)))),
        hook.condition.clone().map(|condition| format!("if {}", shown(&String::from(condition)))),
        hook.once.then(|| "once a session".into()),
        hook.background.then(|| "in the background".into()),
        (hook.mode == Mode::Monitor).then(|| "(only to be logged)".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn on_failure(on_error: OnError) -> &'static str {
    match on_error {
        OnError::Block => "blocks the action",
        OnError::Warn => "is reported, and the action goes ahead",
    }
}

/// `None` if all are at their defaults.
pub fn limits(limits: &Limits) -> Option<String> {
    let set = toml::Table::try_from(limits).ok().filter(|set| !set.is_empty())?;
    Some(set.iter().map(|(key, value)| format!("{key} {value}").replace('"', "")).collect::<Vec<_>>().join(", "))
}
