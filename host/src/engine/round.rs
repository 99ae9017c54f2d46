//! Runs the hooks on one event, so that those which wait overlap and the answer is the one that running them in turn
//! would give.
//!
//! One thread takes the hooks in their order. When its hook starts to wait, a new thread goes on with the next, so a
//! call whose hooks are all quick has no second thread. Answers are settled in order, whenever they arrive.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{mem, process, thread};

use super::chain::{Attempt, Chain};
use super::{Judgement, order};
use crate::capability::OnWait;
use crate::model::{Answer, Event};
use crate::platform::last_resort::MAX_RUNNING;
use crate::sandbox::Sandbox;

/// As much as a process's first thread has.
const STACK_BYTES: usize = 8 << 20;

pub struct Round {
    chain: Arc<Chain>,
    /// Whether the call has more events to judge after this one.
    has_later_events: bool,
    progress: Mutex<Progress>,
    has_progressed: Condvar,
}

struct Progress {
    so_far: Judgement,
    /// How many hooks are part of that.
    settled: usize,
    /// The next hooks, as far as threads have taken them. One that has not ended is `None`.
    unsettled: VecDeque<Option<Attempt>>,
    threads: usize,
    /// Why a further thread could not cache what it compiled.
    unsaved: Option<anyhow::Error>,
}

impl Round {
    pub fn run(chain: &Arc<Chain>, sandbox: &mut Sandbox, event: Event, later_events: &[Event]) -> Judgement {
        let so_far = Judgement { answer: Answer::default(), event, steps: Vec::with_capacity(chain.hooks.len()) };
        let progress =
            Mutex::new(Progress { so_far, settled: 0, unsettled: VecDeque::new(), threads: 1, unsaved: None });
        let round = Arc::new(Self {
            chain: chain.clone(),
            has_later_events: !later_events.is_empty(),
            progress,
            has_progressed: Condvar::new(),
        });
        round.work(sandbox);

        let mut progress = round.wait_until(|progress| progress.unsettled.is_empty());
        if let Some(error) = progress.unsaved.take() {
            sandbox.unsaved = Some(error);
        }
        let Judgement { answer, event, steps } = &mut progress.so_far;
        Judgement { answer: mem::take(answer), event: event.clone(), steps: mem::take(steps) }
    }

    /// Takes hooks until none is left.
    fn work(self: &Arc<Self>, sandbox: &mut Sandbox) {
        while let Some(index) = self.take_next() {
            let attempt = self.attempt(index, sandbox);
            let mut progress = self.progress();
            if progress.threads > 1 && sandbox.unsaved.is_some() {
                progress.unsaved = sandbox.unsaved.take();
            }
            progress.settle(&self.chain, index, attempt);
            // Waking nobody would still cost a system call.
            if progress.threads > 1 {
                self.has_progressed.notify_all();
            }
        }
    }

    fn take_next(&self) -> Option<usize> {
        let mut progress = self.progress();
        let index = progress.taken();
        self.chain.hooks.get(index)?;
        progress.unsettled.push_back(None);
        Some(index)
    }

    fn attempt(self: &Arc<Self>, index: usize, sandbox: &mut Sandbox) -> Attempt {
        let (chain, hook) = (&self.chain, &self.chain.hooks[index]);
        let round = self.clone();
        // No hook can start before one that may change the event has ended.
        let on_wait =
            if order::may_change_event(hook) { OnWait::default() } else { OnWait::new(move || round.add_thread()) };
        let mut progress = self.progress();
        if !progress.may_start(chain, index) {
            drop(progress);
            on_wait.tell();
            progress = self.wait_until(|progress| progress.may_start(chain, index));
        }
        if let Some(outcome) = chain.without_running(hook, &progress.so_far) {
            return Attempt::NotRun(outcome);
        }
        let event = progress.so_far.event.clone();
        drop(progress);
        let deadline = chain.time.deadline_of(&chain.hooks, index, &event, self.has_later_events);
        chain.attempt(sandbox, hook, &event, deadline, on_wait)
    }

    /// Without another thread, the next hook runs when one of those at work is free.
    fn add_thread(self: &Arc<Self>) {
        let mut progress = self.progress();
        if progress.taken() == self.chain.hooks.len() || progress.threads == MAX_RUNNING {
            return;
        }
        let round = self.clone();
        let work = move || {
            let plugins = round.chain.plugins();
            // A hook that is never settled would keep the others waiting. An abort gives the prepared reply.
            if catch_unwind(AssertUnwindSafe(|| round.work(&mut Sandbox::new(&plugins)))).is_err() {
                process::abort();
            }
        };
        if thread::Builder::new().stack_size(STACK_BYTES).spawn(work).is_ok() {
            progress.threads += 1;
        }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until(&self, holds: impl Fn(&Progress) -> bool) -> MutexGuard<'_, Progress> {
        self.has_progressed
            .wait_while(self.progress(), |progress| !holds(progress))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    fn taken(&self) -> usize {
        self.settled + self.unsettled.len()
    }

    /// Whether the hook at `index` would do now what it would do after all those before it.
    fn may_start(&self, chain: &Chain, index: usize) -> bool {
        let (hook, earlier) = (&chain.hooks[index], &chain.hooks[self.settled..index]);
        let is_independent = earlier.iter().zip(&self.unsettled).all(|(earlier, attempt)| match attempt {
            Some(attempt) => !attempt.bears_on_later_hooks(earlier),
            None => !order::must_follow(hook, earlier, &chain.environment),
        });
        let is_event_final = || !earlier.iter().any(|earlier| order::may_change_event(earlier));
        is_independent || is_event_final() && chain.without_running(hook, &self.so_far).is_some()
    }

    /// Keeps the attempt of the hook at `index`, and settles each that no hook before it holds up any longer.
    fn settle(&mut self, chain: &Chain, index: usize, attempt: Attempt) {
        let place = index - self.settled;
        self.unsettled[place] = Some(attempt);
        while let Some(attempt) = self.unsettled.pop_front_if(|attempt| attempt.is_some()).flatten() {
            chain.settle(&chain.hooks[self.settled], attempt, &mut self.so_far);
            self.settled += 1;
        }
    }
}
