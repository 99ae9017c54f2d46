//! Writes what a call decided to the log. A call in which every hook passes touches nothing.

use std::path::Path;
use std::time::SystemTime;

use super::{Judgement, Outcome, Step};
use crate::config::Policy;
use crate::model::{Answer, Event, Output, Refusal, Remedy, Verdict, sensitive, text};
use crate::platform::audit;
use crate::sandbox::Run;
use crate::store::Folders;
use crate::store::log::{self, Decision, Log, Record};

/// Two of these and the other fields fit the 8 KiB that syslog daemons take by default.
const MAX_TEXT_BYTES: usize = 2 << 10;
const MAX_FIELD_BYTES: usize = 256;
/// More is masked than is kept, so that the cut cannot leave the start of a secret unrecognised.
const MASKED_BYTES: usize = 16 << 10;

/// What the lines of one call have in common.
pub struct Journal<'a> {
    pub folders: &'a Folders,
    pub syslog: bool,
    pub event_name: &'a str,
    /// As it arrived, before any rewrite.
    pub event: Option<&'a Event>,
    pub root: Option<&'a Path>,
}

impl Journal<'_> {
    /// Trouble with the log changes no verdict, so it is left for `doctor` to find.
    pub fn write(&self, records: Vec<Record>) {
        if records.is_empty() {
            return;
        }
        let (user, uid) = audit::user();
        let (time, host) = (humantime::format_rfc3339_millis(SystemTime::now()).to_string(), audit::host_name());
        let field = |text: &str| text::clean(text, MAX_FIELD_BYTES);
        let subject = |event: &Event| {
            event.command().or_else(|| event.file_path()).or_else(|| event.text(&["tool_input", "url"]))
        };
        let subject = self.event.and_then(subject).map(|subject| masked(&subject));
        let complete = |record: Record| Record {
            format: log::FORMAT,
            time: time.clone(),
            reason: masked(&record.reason),
            event: field(self.event_name),
            tool: self.event.and_then(Event::tool_name).map(|tool| field(&tool)),
            subject: subject.clone(),
            project: self.root.map(|root| field(&root.to_string_lossy())),
            agent: self.event.map(Event::agent).unwrap_or_default().into(),
            session: field(&self.event.map(Event::session_id).unwrap_or_default()),
            user: field(&user),
            uid,
            host: host.clone(),
            ..record
        };
        let line = |record| Some(serde_json::to_string(&complete(record)).ok()? + "\n");
        let lines: String = records.into_iter().filter_map(line).collect();
        let _ = Log::of(self.folders).append(&lines);
        if self.syslog {
            let _ = audit::send_to_syslog(&lines);
        }
    }
}

/// Logs a call that failed outside any hook, and so came to `answer`.
pub fn log_failure(event_name: &str, event: Option<&Event>, cause: &str, answer: &Answer) {
    if let Ok(folders) = &Folders::of_this_user() {
        let syslog = Policy::read(folders).is_ok_and(|policy| policy.syslog);
        Journal { folders, syslog, event_name, event, root: None }.write(vec![of_host(cause, answer)]);
    }
}

/// A line for a failure of hookcell itself, which came to `answer`.
pub(super) fn of_host(cause: &str, answer: &Answer) -> Record {
    let (hook, reason) = ("hookcell".into(), cause.into());
    Record { decision: Decision::Failure, hook, reason, blocks: blocks(answer), ..Record::default() }
}

/// Verdicts come before refusals, which syslog may have to drop if there are very many.
pub(super) fn of_hooks(judgement: &Judgement) -> Vec<Record> {
    let mut records: Vec<_> = judgement.steps.iter().flat_map(of_step).collect();
    records.sort_by_key(|record| record.decision == Decision::Refusal);
    records
}

pub fn of_step(Step { hook, outcome }: &Step) -> Vec<Record> {
    let (run, answer) = match outcome {
        Outcome::Skipped(_) | Outcome::Deferred => return Vec::new(),
        Outcome::Dropped(run) => (run, &Answer::default()),
        Outcome::Ran { run, answer } => (run, answer),
    };
    let record = |(decision, reason)| Record {
        decision,
        reason,
        hook: hook.name.to_string(),
        blocks: matches!(decision, Decision::Deny | Decision::Failure) && blocks(answer) && !hook.background,
        mode: hook.mode,
        background: hook.background,
        layer: Some(hook.layer),
        plugin: Some(masked(&hook.source.to_string())),
        digest: hook.digest().map(ToString::to_string),
        fuel: run.fuel,
        time_ms: run.time.as_micros() as f64 / 1e3,
        ..Record::default()
    };
    let of_refusal = |refusal: &Refusal| Record {
        // A line that holds a credential, or that the log would cut, is not kept for `allow` to write.
        wanted: refusal.remedy.as_ref().map(Remedy::wanted).filter(|wanted| masked(&wanted.line) == wanted.line),
        ..record((Decision::Refusal, refusal.to_string()))
    };
    decisions(run, answer).into_iter().map(record).chain(run.trace.refusals.iter().map(of_refusal)).collect()
}

/// What a hook decided, each with its reason.
fn decisions(run: &Run, answer: &Answer) -> Vec<(Decision, String)> {
    let mut decisions = Vec::new();
    match (&run.answer, &answer.verdict) {
        (Err(failure), _) => decisions.push((Decision::Failure, failure.cause.clone())),
        (_, Verdict::Pass) => {}
        (_, Verdict::Approve(reason)) => decisions.push((Decision::Approve, reason.clone())),
        (_, Verdict::Ask(reason)) => decisions.push((Decision::Ask, reason.clone())),
        (_, Verdict::Deny(reason)) => decisions.push((Decision::Deny, reason.clone())),
    }
    if let Some(input) = &answer.input {
        decisions.push((Decision::Rewrite, format!("new input: {input}")));
    } else if let Some(Output::Replaced(_)) = answer.output {
        // An output is replaced because of what it holds, so neither the old one nor the new is logged.
        decisions.push((Decision::Rewrite, "new output".into()));
    }
    if let Some(reason) = &answer.halt {
        decisions.push((Decision::Halt, reason.clone()));
    }
    decisions
}

fn blocks(answer: &Answer) -> bool {
    answer.verdict.is_deny() || answer.output == Some(Output::Withheld)
}

fn masked(text: &str) -> String {
    text::clean(&sensitive::mask(&text::clean(text, MASKED_BYTES)), MAX_TEXT_BYTES)
}
