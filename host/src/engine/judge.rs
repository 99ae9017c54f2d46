//! The engine's entry point.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chain::Chain;
use super::journal::{self, Journal};
use super::order::{CallTime, RunOrder};
use super::{Judgements, OutputPolicy, Phase, Plan, failure, merge};
use crate::agent::TIMEOUT_SECONDS;
use crate::model::{Digest, Event, Role, text};
use crate::sandbox::Sandbox;
use crate::store::{Installation, StateStore};

/// All hooks of a call end within this, compiling included, which is before the agent would give up on us.
pub const CALL_TIME: Duration = Duration::from_secs(TIMEOUT_SECONDS - 8);

/// Runs the plan's hooks on the events of one call, which share their kind and their working folder.
pub fn judge(installation: &Installation, plan: Plan, events: &[Event], phase: Phase, deadline: Instant) -> Judgements {
    let Plan { mut hooks, environment, faults, notice, syslog } = plan;
    hooks.sort_by_key(|hook| RunOrder::of(hook));
    let (plugins, environment) = (installation.plugins(), Arc::new(environment));
    let time = CallTime { start: Instant::now(), end: deadline };
    let mut chain =
        Chain { sandbox: Sandbox::new(&plugins), environment: environment.clone(), hooks: &hooks, phase, time };

    let each = chain.run(events);
    let mut answer = merge::answers(&each);
    if let Some(error) = installation.cache.as_ref().err().or(chain.sandbox.unsaved.as_ref()) {
        answer.messages.push(text::labelled("hookcell", &format!("{error:#}")));
    }
    if phase == Phase::Trial {
        return Judgements { answer, each };
    }
    // The process ends soon, and frees Wasmtime and the last plugin sooner than we could.
    mem::forget(chain);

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

/// Whether to tell the user now, which happens once in a session.
fn is_news(notice: &str, event: &Event, state: &StateStore) -> bool {
    // The agent may show no message on an event that only reports.
    if event.kind().role == Role::Report {
        return false;
    }
    state.mark(&event.session_id(), &format!("{}.told", Digest::of(notice.as_bytes()).short())).unwrap_or(true)
}
