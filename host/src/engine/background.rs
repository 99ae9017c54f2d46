//! Hooks that run after the reply, in a process of their own that the agent does not wait for.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::iter;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::journal::log_failure;
use super::{Judgement, Judgements, Outcome, Phase, Plan, Selection, judge};
use crate::agent::Agent;
use crate::model::{Answer, Event, Mode, Role, text};
use crate::platform;
use crate::store::{Installation, files};

/// The hidden flag of `hookcell run` that makes it that process.
pub const FLAG: &str = "background-phase";

/// Starts the hooks that were deferred, and adds to the answer what earlier ones left to say. `words` are the command
/// line from `run` on.
pub fn follow_up(installation: &Installation, words: &[OsString], Judgements { answer, each }: &mut Judgements) {
    let Some(first) = each.first() else { return };
    // Adopted hooks leave notices too. Those wait for the turn's start or end, so that no tool call has to look.
    let has_background = first.steps.iter().any(|step| step.hook.background);
    let is_between_turns = matches!(first.event.name(), "UserPromptSubmit" | "Stop");
    // The agent may show no message on an event that only reports.
    if is_between_turns || has_background && first.event.kind().role != Role::Report {
        answer.messages.extend(installation.state().take_notices());
    }
    let is_deferred = |it: &&Judgement| it.steps.iter().any(|step| matches!(step.outcome, Outcome::Deferred));
    let deferred: Vec<_> = each.iter().filter(is_deferred).map(|judgement| &judgement.event).collect();
    if !deferred.is_empty()
        && let Err(error) = start(installation, words, &deferred)
    {
        let cause = format!("cannot start the background hooks: {error:#}");
        answer.messages.push(logged(&cause, Some(&first.event)));
    }
}

/// Runs the deferred hooks on the events that were `handed_over`, and keeps what they say for a later reply.
pub fn run(installation: &Installation, selection: &Selection, handed_over: impl Read) {
    let notices = notices_of_run(installation, selection, handed_over);
    for notice in notices.unwrap_or_else(|error| vec![logged(&format!("{error:#}"), None)]) {
        // There is nobody left to tell if this fails.
        let _ = installation.state().leave_notice(&notice);
    }
}

fn notices_of_run(installation: &Installation, selection: &Selection, handed_over: impl Read) -> Result<Vec<String>> {
    let events = unpack(&io::read_to_string(handed_over)?)?;
    let first = events.first().context("no event was handed over")?;
    let plan = Plan::load(installation, Some(first), selection)?;
    let judgements = judge(installation, plan, &events, Phase::Background, Instant::now());
    let steps = judgements.each.iter().flat_map(|judgement| &judgement.steps);
    let answers = steps.filter(|step| step.hook.mode == Mode::Enforce).filter_map(|step| step.labelled_answer());
    let lines = answers.flat_map(|answer| iter::chain(answer.verdict.reason().map(String::from), answer.messages));
    Ok(lines.map(|line| format!("{line} (in the background, on an earlier event)")).collect())
}

/// Logs a failure of the host, which here blocks nothing, and returns what to tell the user.
fn logged(cause: &str, event: Option<&Event>) -> String {
    log_failure(event.map_or("", Event::name), event, cause, &Answer::default());
    text::labelled("hookcell", cause)
}

fn start(installation: &Installation, words: &[OsString], events: &[&Event]) -> Result<()> {
    // A file with no name, because a pipe would make us wait for the reader.
    files::make_private_folder(&installation.folders.data())?;
    let mut handed_over = tempfile::tempfile_in(installation.folders.data())?;
    handed_over.write_all(pack(events).as_bytes())?;
    handed_over.rewind()?;
    let arguments = ["run".into(), format!("--{FLAG}").into()].into_iter().chain(words[1..].iter().cloned());
    let mut command = platform::this_program()?;
    let last_words = installation.state().open_notices()?;
    command.args(arguments).stdin(handed_over).stdout(last_words).stderr(Stdio::null());
    Ok(platform::start_apart(&mut command)?)
}

/// The agent's name, what it sent (unless a hook has rewritten that) and the events, between NULs, which no JSON has.
fn pack(events: &[&Event]) -> String {
    let original = if events.iter().all(|event| event.has_original()) { events[0].original() } else { "" };
    let parts = [events[0].agent(), original].into_iter().chain(events.iter().map(|event| event.json().as_str()));
    parts.collect::<Vec<_>>().join("\0")
}

fn unpack(packed: &str) -> Result<Vec<Event>> {
    let mut parts = packed.split('\0');
    let agent = parts.next().and_then(|name| Agent::from_str(name, false).ok()).context("no event was handed over")?;
    let original = parts.next().and_then(|json| Event::parse(json.into()).ok());
    let event = |json: &str| {
        let event = Event::parse(json.into())?;
        Ok(event.clone().translated_from(agent.name(), original.as_ref().unwrap_or(&event)))
    };
    parts.map(event).collect()
}
