//! The engine's entry point.

use std::mem;
use std::sync::Arc;
use std::time::Instant;

use super::chain::Chain;
use super::journal::{self, Journal};
use super::order::{CallTime, RunOrder};
use super::round::Round;
use super::{Judgement, Judgements, OutputPolicy, Phase, Plan, failure, merge, output};
use crate::model::{Digest, Event, EventKind, Role, text};
use crate::sandbox::Sandbox;
use crate::store::{Installation, StateStore};

/// Runs the plan's hooks on the events of one call, which share their kind and their working folder. The
/// call's time counts from when it `started`.
pub fn judge(installation: &Installation, plan: Plan, events: &[Event], phase: Phase, started: Instant) -> Judgements {
    let Plan { mut hooks, environment, faults, notice, syslog } = plan;
    hooks.sort_by_key(|hook| RunOrder::of(hook));
    let kind = events.first().map_or(EventKind::UNKNOWN, Event::kind);
    let time = CallTime { start: started, end: started + phase.time(kind) };
    let (plugins, environment) = (installation.plugins(), Arc::new(environment));
    let (folders, cache) = (installation.folders.clone(), plugins.cache.cloned());
    let chain = Arc::new(Chain { folders, cache, environment: environment.clone(), hooks, phase, time });

    let mut sandbox = Sandbox::new(&plugins);
    let each = judge_each(&chain, &mut sandbox, events);
    let mut answer = merge::answers(&each);
    if let Some(error) = installation.cache.as_ref().err().or(sandbox.unsaved.as_ref()) {
        answer.messages.push(text::labelled("hookcell", &format!("{error:#}")));
    }
    if phase == Phase::Trial {
        return Judgements { answer, each };
    }
    // The process ends soon, and frees Wasmtime and the last plugin sooner than we could.
    mem::forget((sandbox, chain));

    let (folders, root) = (&installation.folders, Some(environment.root.as_path()));
    let log = |event: &Event, records| {
        Journal { folders, syslog, event_name: event.name(), event: Some(event), root }.write(records)
    };
    for (event, judgement) in events.iter().zip(&each) {
        log(event, journal::of_hooks(judgement));
    }
    if let (Phase::Reply, Some(event)) = (phase, events.first()) {
        for fault in faults {
            let failed = failure::of_host(Some(event.kind()), &fault, OutputPolicy::UNKNOWN_HOOKS);
            log(event, vec![journal::of_host(&fault, &failed)]);
            answer.merge(failed);
        }
        if let Some(notice) = notice.filter(|notice| is_news(notice, event, &environment.state)) {
            answer.messages.push(text::labelled("hookcell", &notice));
        }
    }
    Judgements { answer, each }
}

/// Stops at the event that blocks the call.
fn judge_each(chain: &Arc<Chain>, sandbox: &mut Sandbox, events: &[Event]) -> Vec<Judgement> {
    let mut each = Vec::with_capacity(events.len());
    for (index, event) in events.iter().enumerate() {
        let judgement = Round::run(chain, sandbox, output::next_event(&each, event), &events[index + 1..]);
        let is_blocked = judgement.answer.verdict.is_deny() && event.kind().role == Role::Guarded;
        each.push(judgement);
        if is_blocked {
            break;
        }
    }
    each
}

/// Whether to tell the user now, which happens once in a session.
fn is_news(notice: &str, event: &Event, state: &StateStore) -> bool {
    // The agent may show no message on an event that only reports.
    if event.kind().role == Role::Report {
        return false;
    }
    state.mark(&event.session_id(), &format!("{}.told", Digest::of(notice.as_bytes()).short())).unwrap_or(true)
}
