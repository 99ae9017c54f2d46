//! Masks credentials in a tool's output before the model sees it. If this fails, the host withholds the output.

mod patch;

use std::borrow::Cow;

use hookcell_sdk::sensitive::{MASK, find_credential, is_credential};
use hookcell_sdk::strings::{map_strings, mask_string};
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

use crate::patch::SecretLines;

hookcell_sdk::hook!(redact);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Says nothing to the user of what it masks.
    quiet: bool,
}

fn redact(event: &Event) -> Result<Verdict> {
    let (config, tool) = (event.config()?, event.tool_name().unwrap_or_default());
    match event.name().as_str() {
        "PostToolUse" => mask_output(event, &tool, config),
        "PostToolUseFailure" => report_leak(event, &tool),
        "UserPromptSubmit" => check_report(event),
        "PreToolUse" if tool == "Write" => Ok(check_write(event)),
        _ => Ok(Verdict::pass()),
    }
}

fn mask_output(event: &Event, tool: &str, Config { quiet }: Config) -> Result<Verdict> {
    let output = event.raw(&["tool_response"]).unwrap_or_default();
    let secret_lines = SecretLines::of(event);
    let mut name = String::new();
    let masked = map_strings(&output, |key, text| match key {
        // A variable as Kubernetes lists it: `{"name": "DB_PASSWORD", "value": "…"}`.
        "value" if is_credential(&std::mem::take(&mut name), text) => Some(MASK.into()),
        "name" => {
            name = text.into();
            mask_string(key, text)
        }
        _ => match secret_lines.mask(key, text) {
            Some(masked) => mask_string(key, &masked).or(Some(masked)),
            None => mask_string(key, text),
        },
    })?;
    let Cow::Owned(masked) = masked else { return Ok(Verdict::pass()) };
    let mut verdict = Verdict::pass();
    verdict.output = Some(masked);
    if !quiet {
        verdict = verdict.tell_user(format!("The model sees {MASK} for the credentials in the output of {tool}."));
    }
    Ok(verdict)
}

fn report_leak(event: &Event, tool: &str) -> Result<Verdict> {
    let error = event.get::<String>(&["error"])?.unwrap_or_default();
    let Some(kind) = find_credential(&error).map(|credential| credential.kind) else { return Ok(Verdict::pass()) };
    Ok(Verdict::pass().tell_user(format!(
        "The model has seen {kind}: {tool} failed, and the agent lets no hook mask a failed call's output."
    )))
}

/// What Claude Code's Monitor reports comes as a prompt, which can be blocked but not changed.
fn check_report(event: &Event) -> Result<Verdict> {
    let prompt = event.get::<String>(&["prompt"])?.unwrap_or_default();
    if !prompt.starts_with("<task-notification>") {
        return Ok(Verdict::pass());
    }
    Ok(match find_credential(&prompt) {
        Some(credential) => {
            Verdict::deny(format!("A background task reported {}, so the model was not told.", credential.kind))
        }
        None => Verdict::pass(),
    })
}

/// A model that writes a file back as it saw it would replace the real credentials.
fn check_write(event: &Event) -> Verdict {
    if event.raw(&["tool_input", "content"]).is_some_and(|content| content.contains(MASK)) {
        return Verdict::ask(format!(
            "This writes {MASK}, which may replace a credential that was only hidden from the model. \
             Use Edit to change the other lines."
        ));
    }
    Verdict::pass()
}
