//! One run of a native hook under the standard grants, whether hookcell or the agent has picked it.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::Pid;

use super::lack::Lack;
use super::own_data::OwnData;
use super::policy::{Confinement, Site, Terms};
use super::running::{Bounds, Ending, Running, Streams};
use super::variables::Variables;
use crate::model::{Hook, Refusal};

/// How long what a hook leaves running may go on, which is time enough to write a log.
const GRACE: Duration = Duration::from_millis(500);

pub struct NativeHook<'a> {
    hook: &'a Hook,
    policy: Confinement,
    variables: Variables,
}

#[derive(Debug)]
pub struct NativeRun {
    pub ending: Ending,
    pub time: Duration,
    pub output: Streams,
    /// Those that the user has not accepted.
    pub refusals: Vec<Refusal>,
    pub rehearsed: Vec<String>,
}

impl<'a> NativeHook<'a> {
    pub fn new(hook: &'a Hook, site: Site, own_data: OwnData) -> Self {
        Self {
            hook,
            policy: Confinement::for_native_hook(Terms::of(hook), site, own_data),
            variables: Variables::of(hook),
        }
    }

    /// Makes its runs dry ones, in which changes outside the temporary folders and all connections are only listed.
    pub fn rehearse(&mut self) {
        self.policy.is_live = false;
    }

    /// Has the hook take `starter` for its parent. Hooks tell one session from another by that number.
    pub fn set_starter(&mut self, starter: Option<Pid>) {
        self.policy.starter = starter;
    }

    /// Runs `command`, with the variables that it sets laid over ours. `watch` sees its stdout as that grows.
    ///
    /// What is returned with the run still holds the processes that the `detach` grant lets stay.
    pub fn run<'r>(
        &'r self,
        mut command: Command,
        event: &'r [u8],
        bounds: Bounds,
        watch: impl FnMut(&mut Vec<u8>),
    ) -> Result<(NativeRun, Running<'r>)> {
        let (grants, policy) = (&self.hook.grants, &self.policy);
        let line = command_line(&command);
        let own: Vec<_> = command.get_envs().filter_map(|(name, it)| Some((name.to_owned(), it?.to_owned()))).collect();
        command.env_clear().envs(self.variables.given.iter().cloned().chain(own));

        let started = Instant::now();
        let mut running = Running::start(command, Some(policy).filter(|_| !grants.unconfined), event, bounds)?;
        let ending = running.wait(watch)?;
        let has_exited = matches!(ending, Ending::Exited(_));
        let is_cut_short = has_exited && !grants.detach && !running.linger(GRACE)?;
        if has_exited {
            running.spare_all();
        } else {
            // Half an answer is none.
            running.output.stdout.clear();
        }

        let mut record = running.take_record();
        let missed = self.variables.lacks(&line, &record, policy);
        record.lacks.extend(missed);
        record.lacks.extend(is_cut_short.then_some(Lack::Detach));
        let refusals = self.refusals(&record.lacks);
        let (time, output) = (started.elapsed(), running.take_output());
        Ok((NativeRun { ending, time, output, refusals, rehearsed: record.rehearsed }, running))
    }

    /// What its processes have been refused since [`Self::run`] returned.
    pub fn refusals_since(&self, running: &mut Running) -> Vec<Refusal> {
        self.refusals(&running.take_record().lacks)
    }

    fn refusals(&self, lacks: &[Lack]) -> Vec<Refusal> {
        let news = lacks.iter().filter(|lack| !self.policy.is_accepted(lack));
        news.map(|lack| lack.refusal(self.hook, &self.policy)).collect()
    }
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
