//! Finds what is wrong with a hook's settings before the hook goes live.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::capability::Outside;
use crate::engine::{self, Outcome, Phase, Plan};
use crate::model::{Event, EventKind, Hook, Mode, Source, Time};
use crate::store::Installation;

/// Fails if the hook's `limits.time` is more than a call on one of its events has.
pub fn check_time(hook: &Hook) -> Result<()> {
    let Some(limit) = hook.limits.time else { return Ok(()) };
    let phase = if hook.background { Phase::Background } else { Phase::Reply };
    let kinds: Vec<_> = match &hook.events {
        Some(names) => names.iter().map(|name| EventKind::named(name).unwrap_or(EventKind::UNKNOWN)).collect(),
        None => EventKind::ALL.into(),
    };
    let Some(most) = kinds.into_iter().map(|kind| phase.time(kind)).min().filter(|most| limit.0 > *most) else {
        return Ok(());
    };
    let is_longest = hook.background || most > Phase::Reply.time(EventKind::UNKNOWN);
    let otherwise =
        if is_longest { "" } else { ", set `background = true`, or list only Stop events, which can take ten minutes" };
    bail!("its `limits.time` of {limit} is more than the {} that a call has; lower it{otherwise}", Time(most))
}

/// Fails if the plugin rejects its config, in a dry run on a harmless event.
pub fn check_config(installation: &Installation, hook: &Hook) -> Result<()> {
    // A program or a script has no way to say that its config is what it failed at.
    if matches!(hook.source, Source::Command(_)) || hook.script().is_some() {
        return Ok(());
    }
    let throwaway = tempfile::tempdir().context("cannot make a folder for a trial")?;
    let always = Hook { matcher: None, condition: None, once: false, mode: Mode::Enforce, ..hook.clone() };
    let mut plan = Plan::of_hooks(installation, vec![always], throwaway.path(), throwaway.path());
    plan.environment.outside = Outside::Rehearsed;
    plan.environment.state.folder = throwaway.path().join(".state");
    let event = harmless_event(hook, &throwaway.path().to_string_lossy())?;
    let judgements = engine::judge(installation, plan, &[event], Phase::Trial, Instant::now());
    for step in judgements.each.iter().flat_map(|judgement| &judgement.steps) {
        if let Outcome::Ran { run, .. } = &step.outcome
            && let Err(failure) = &run.answer
            && run.trace.refusals.is_empty()
            && run.trace.rehearsed.is_empty()
            && blames_config(&failure.cause, hook)?
        {
            let trials_root = format!("{}/", throwaway.path().display());
            bail!("it rejects its config: {}", failure.cause.replace(&trials_root, "the project's "));
        }
    }
    Ok(())
}

/// The event is made up, so a plugin may fail on it for other reasons. Those must not keep it from being added.
fn blames_config(cause: &str, hook: &Hook) -> Result<bool> {
    let is_from_sdk = cause.contains("in `config` of") || cause.contains("in `--config`");
    // A plugin that can read may only miss a file, as the trial's project is empty.
    if !hook.grants.read.is_empty() || !hook.grants.write.is_empty() {
        return Ok(is_from_sdk);
    }
    let has_word = cause.split(|it: char| !it.is_alphanumeric()).any(|word| word.to_lowercase().starts_with("config"));
    Ok(has_word || quotes_part_of(&serde_json::from_str(&hook.config)?, cause))
}

fn quotes_part_of(config: &Value, cause: &str) -> bool {
    let quotes = |word: &str| ['`', '\'', '"'].iter().any(|quote| cause.contains(&format!("{quote}{word}{quote}")));
    match config {
        Value::Object(members) => members.iter().any(|(key, value)| quotes(key) || quotes_part_of(value, cause)),
        Value::Array(items) => items.iter().any(|item| quotes_part_of(item, cause)),
        Value::String(text) => !text.is_empty() && quotes(text),
        _ => false,
    }
}

/// An event of the first kind that the hook hears, with the fields that most kinds have.
fn harmless_event(hook: &Hook, folder: &str) -> Result<Event> {
    let event = json!({
        "session_id": "hookcell-trial",
        "cwd": folder,
        "hook_event_name": hook.events.iter().flatten().next().map_or("PreToolUse", |name| name),
        "tool_name": "Bash",
        "tool_input": { "command": "true" },
        "tool_response": { "stdout": "", "stderr": "", "interrupted": false },
        "prompt": "hello",
    });
    Event::parse(event.to_string().into())
}
