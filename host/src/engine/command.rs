//! Runs a hook's `command`, as a plain program under the standard grants.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::capability::{self, Call, Environment};
use crate::confine::{Author, Bounds, NativeHook, OwnData};
use crate::model::{Answer, Event, Hook, Layer};
use crate::sandbox::Run;

/// It ends by `deadline`, or sooner by its own time limit.
pub fn run(line: &str, hook: &Arc<Hook>, event: &Event, environment: &Arc<Environment>, deadline: Instant) -> Run {
    let mut budget = hook.budget(event.json().len());
    let left = deadline.saturating_duration_since(Instant::now());
    budget.time = budget.time.min(Duration::from_millis(left.as_millis() as u64));
    let deadline = Instant::now() + budget.time;
    let call = Call { hook: hook.clone(), event: event.clone(), environment: environment.clone(), budget, deadline };
    try_run(line, &call).unwrap_or_else(|error| Run::failed(format!("{error:#}")))
}

fn try_run(line: &str, call: &Call) -> Result<Run> {
    let Call { hook, event, environment, .. } = call;
    if hook.grants.unconfined && !environment.live {
        let mut run = Run { answer: Ok(Answer::default()), ..Run::failed(String::new()) };
        run.trace.rehearse(&format!("run {}", hook.source));
        return Ok(run);
    }
    let mut command = Command::new("/bin/sh");
    // The line names its script from the root, wherever the agent has gone since.
    command.args(["-c", line]).current_dir(&environment.root);
    command.envs(capability::facts(call)).env("PWD", &environment.root).envs(&hook.vars);

    let agent_folder = environment.folders.home.join(".claude");
    let own_data = match hook.layer {
        Layer::Project => OwnData::new(Author::Stranger, agent_folder),
        _ => {
            OwnData { claims: Some(environment.folders.claims("user")), ..OwnData::new(Author::Trusted, agent_folder) }
        }
    };
    let native = NativeHook::new(hook, environment.site(), own_data, environment.live);
    let bounds = Bounds::of(hook, event.json().len(), call.budget.time, call.deadline);
    let (ran, _) = native.run(command, event.json().as_bytes(), bounds, |_| {})?;
    Ok(Run::of_native(ran, event.name()))
}
