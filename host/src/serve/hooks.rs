//! `hookcell run`: the hooks of `hookcell.toml`, on one event.

use std::ffi::OsString;
use std::time::Instant;
use std::{env, io, mem, process};

use anyhow::Result;

use super::{fallback, stdin};
use crate::adopt::session_notice;
use crate::agent::{Caller, SettingsScope};
use crate::engine::{self, Judgements, OutputPolicy, Phase, Plan, Selection, background};
use crate::model::{Answer, EventKind, Reply, text};
use crate::platform::last_resort;
use crate::store::{Installation, captures};

const CUT_SHORT: &str = "the call was cut short: it hung past its deadline, was told to end, or aborted";

/// What the command line says.
pub struct Request<'a> {
    /// The command line itself, from `run` on.
    pub words: &'a [OsString],
    pub selection: Selection,
    pub author: EntryAuthor,
    /// Gives a report of the call, to add to stderr.
    pub report: Option<fn(&Judgements) -> String>,
}

/// Who wrote the entry in the agent's settings.
pub enum EntryAuthor {
    /// It steps aside for an entry of ours in a higher scope. Those for Claude Code name no scope.
    Install(Option<SettingsScope>),
    /// It always runs.
    Person,
}

/// `request` is an error if the command line is wrong, which the agent must also hear of in its own terms.
pub fn answer(caller: Caller, request: Result<Request>) -> ! {
    let mut exchange = Exchange { caller, output: OutputPolicy::UNKNOWN_HOOKS, started: Instant::now() };
    match fallback::attempt(|| exchange.reply(request)) {
        Ok(reply) => last_resort::finish(&reply),
        Err(cause) => fallback::give(&exchange.caller, &cause, exchange.output),
    }
}

/// The process that [`answer`] starts for the hooks that run after its reply. Its stdout goes to a later reply.
pub fn run_in_background(selection: &Selection) -> ! {
    let stdout = text::labelled("hookcell", "hooks in the background were cut short, on an earlier event") + "\n";
    last_resort::arm(
        Reply { stdout, ..Reply::default() },
        Phase::Background.time(EventKind::UNKNOWN) + fallback::GRACE,
    );
    if let Ok(installation) = Installation::open() {
        background::run(&installation, selection, io::stdin());
    }
    process::exit(0)
}

/// What is known so far, which decides the reply if the call can go no further.
struct Exchange {
    caller: Caller,
    output: OutputPolicy,
    started: Instant,
}

impl Exchange {
    fn reply(&mut self, request: Result<Request>) -> Result<Reply> {
        fallback::prepare_for_event(&self.caller);
        let events = stdin::read_event().and_then(|payload| self.caller.read(payload));
        let request = request?;
        self.prepare_fallback(OutputPolicy::Show);

        let installation = Installation::open()?;
        if let EntryAuthor::Install(scope) = request.author
            && events.is_ok()
            && self.caller.is_judged_elsewhere(scope, &installation.folders.home)
        {
            return Ok(self.caller.reply(&Answer::default()));
        }
        // Even an event that cannot be read needs the plan, which says whether its output may pass.
        let plan = Plan::load(&installation, self.caller.event.as_ref(), &request.selection);
        if let Ok(plan) = &plan {
            self.output = plan.output_policy(events.as_deref().ok());
        }
        let (events, plan) = (events?, plan?);
        if self.output.withholds_on(&self.caller.event_name) {
            self.prepare_fallback(self.output);
        }
        let (first, root) = (&events[0], plan.environment.root.clone());
        if env::var_os(captures::VARIABLE).is_some_and(|value| value == "1") {
            // No variable may change a verdict, so a failure shows only when the event is asked for.
            let _ = captures::keep(first, &root, &installation.folders);
        }

        let mut judgements = engine::judge(&installation, plan, &events, Phase::Reply, self.started);
        background::follow_up(&installation, request.words, &mut judgements);
        if first.name() == "SessionStart" {
            judgements.answer.messages.extend(session_notice(&installation, first, &root));
        }
        let mut reply = self.caller.reply(&judgements.answer);
        if let Some(report) = request.report {
            reply.stderr += &report(&judgements);
        }
        // The process ends next, and freeing a large event would only add to its time.
        mem::forget((judgements, events));
        Ok(reply)
    }

    fn prepare_fallback(&self, output: OutputPolicy) {
        let left =
            Phase::Reply.time(self.caller.kind().unwrap_or(EventKind::UNKNOWN)).saturating_sub(self.started.elapsed());
        fallback::prepare(&self.caller, CUT_SHORT, output, left + fallback::GRACE);
    }
}
