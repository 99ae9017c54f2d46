//! From an event to a judgement: the path that every command which runs hooks shares.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::journal::{self, Journal};
use super::selection::Flags;
use crate::agent::Whereabouts;
use crate::capability::Environment;
use crate::config::{Drift, Layers, Policy, Untrusted};
use crate::engine::{self, Chain, Judgement, Judgements, Phase};
use crate::model::{Answer, Digest, Event, Hook, Role, Source, text};
use crate::sandbox::Sandbox;
use crate::store::{Folders, Installation};

/// The hooks for an event, and where they run.
pub struct Plan {
    pub hooks: Vec<Arc<Hook>>,
    pub environment: Environment,
    /// What fails the call whatever the hooks say, though they still run: a broken layer, for one.
    pub faults: Vec<String>,
    /// What the user should hear once in a session.
    pub notice: Option<String>,
    syslog: bool,
}

impl Installation {
    /// A live plan for the configured hooks, or for the plugins that are `named`.
    pub fn plan(&self, event: &Event, named: &[String], flags: &Flags) -> Result<Plan> {
        let Whereabouts { start, cwd } = Whereabouts::of(Some(event))?;
        let plugins = self.plugins();
        let Layers { hooks, policy, project, drift, broken } =
            Layers::load(&plugins, &start, flags.hooks(named, &plugins))?;
        let mut faults: Vec<_> = broken.iter().map(|error| format!("{error:#}")).collect();
        let mut notice = drift.as_ref().map(|drift| format!("{}. {}.", drift.describe(), drift.remedy()));
        if policy.untrusted_project == Untrusted::Block
            && event.kind().role == Role::Guarded
            && !matches!(drift, Some(Drift::Deleted(_)))
        {
            faults.extend(
                notice.take().map(|it| format!("{it} The managed policy requires that (`untrusted-project`).")),
            );
        }
        Ok(Plan { faults, notice, syslog: policy.syslog, ..self.plan_for(hooks, &project.root, &cwd) })
    }

    pub fn plan_for(&self, hooks: Vec<Hook>, root: &Path, cwd: &Path) -> Plan {
        let file = |hook: &Hook| if let Source::File(path) = &hook.source { Some(path.clone()) } else { None };
        let environment = Environment {
            folders: self.folders.clone(),
            root: root.into(),
            cwd: cwd.into(),
            state: self.state(),
            plugin_files: hooks.iter().filter_map(file).collect(),
            live: true,
            stand_in: None,
        };
        Plan {
            hooks: hooks.into_iter().map(Arc::new).collect(),
            environment,
            faults: Vec::new(),
            notice: None,
            syslog: false,
        }
    }

    /// Judges an agent's real call, which unlike a trial is logged and told of the plan's faults.
    pub fn decide(&self, mut plan: Plan, events: &[Event], phase: Phase, deadline: Instant) -> Judgements {
        let (faults, notice) = (std::mem::take(&mut plan.faults), plan.notice.take());
        let (root, syslog, folders) = (plan.environment.root.clone(), plan.syslog, &self.folders);
        let log = |event: &Event, records| {
            Journal { folders, syslog, event_name: event.name(), event: Some(event), root: Some(&root) }.write(records);
        };
        let plugins = self.plugins();
        let mut chain =
            Chain { sandbox: Sandbox::new(&plugins), environment: plan.environment.into(), phase, deadline };
        let mut judgements = self.run_chain(&mut chain, &plan.hooks, events);
        // The process ends soon, and frees the engine and the last plugin sooner than we could.
        std::mem::forget(chain);
        for (event, judgement) in events.iter().zip(&judgements.each) {
            log(event, journal::of_hooks(judgement));
        }
        if let (Phase::Reply, [event, ..]) = (phase, events) {
            for fault in faults {
                let answer = engine::of_host(Some(event.kind()), &fault, true);
                log(event, vec![journal::of_host(&fault, &answer)]);
                judgements.answer.merge(answer);
            }
            let notice = notice.filter(|notice| self.is_news(notice, event));
            judgements.answer.messages.extend(notice.map(|notice| text::labelled("hookcell", &notice)));
        }
        judgements
    }

    fn is_news(&self, notice: &str, event: &Event) -> bool {
        let mark = || format!("{}.told", Digest::of(notice.as_bytes()).short());
        // On the other events the agent may show no message.
        event.kind().role != Role::Report && self.state().mark(&event.session_id(), &mark()).unwrap_or(true)
    }

    pub fn judge(&self, plan: Plan, event: Event, phase: Phase, deadline: Instant) -> Judgement {
        let Judgements { answer, mut each } = self.judge_each(plan, &[event], phase, deadline);
        Judgement { answer, ..each.remove(0) }
    }

    /// Judges the events that one call comes to, which share their kind and their working folder.
    pub fn judge_each(&self, plan: Plan, events: &[Event], phase: Phase, deadline: Instant) -> Judgements {
        let plugins = self.plugins();
        let mut chain =
            Chain { sandbox: Sandbox::new(&plugins), environment: plan.environment.into(), phase, deadline };
        self.run_chain(&mut chain, &plan.hooks, events)
    }

    fn run_chain(&self, chain: &mut Chain, hooks: &[Arc<Hook>], events: &[Event]) -> Judgements {
        let mut judgements = chain.judge_each(hooks, events);
        if let Some(error) = self.cache.as_ref().err().or(chain.sandbox.unsaved.as_ref()) {
            judgements.answer.messages.push(text::labelled("hookcell", &format!("{error:#}")));
        }
        judgements
    }
}

/// Whether a hook masks the output of any tool, for a call that failed before it knew. An error leaves that open.
pub fn masks_any_output(named: &[String], flags: &Flags) -> Result<bool> {
    let event = Event::parse(r#"{"hook_event_name":"PostToolUse"}"#.into())?;
    let plan = Installation::open()?.plan(&event, named, flags)?;
    let masks = |hook: &Arc<Hook>| engine::withholds_on_failure(hook, &event) && hook.hears(&event);
    Ok(!plan.faults.is_empty() || plan.hooks.iter().any(masks))
}

/// Logs a call that failed before any hook could run, and so came to `answer`.
pub fn log_failure(event_name: &str, event: Option<&Event>, cause: &str, answer: &Answer) {
    if let Ok(folders) = &Folders::of_this_user() {
        let syslog = Policy::read(folders).is_ok_and(|policy| policy.syslog);
        Journal { folders, syslog, event_name, event, root: None }.write(vec![journal::of_host(cause, answer)]);
    }
}
