//! Runs a hook's `command`, as a plain program under the standard grants.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::capability::{self, Call, Scene};
use crate::confine::{Author, Bounds, NativeHook, OwnData};
use crate::hook::{Answer, Event, Hook, Layer};
use crate::sandbox::Run;

/// It ends by `deadline`, or sooner by its own time limit.
pub fn run(line: &str, hook: &Arc<Hook>, event: &Event, scene: &Arc<Scene>, deadline: Instant) -> Run {
    let mut budget = hook.budget(event.json().len());
    let left = deadline.saturating_duration_since(Instant::now());
    budget.time = budget.time.min(Duration::from_millis(left.as_millis() as u64));
    let deadline = Instant::now() + budget.time;
    let call = Call { hook: hook.clone(), event: event.clone(), scene: scene.clone(), budget, deadline };
    try_run(line, &call).unwrap_or_else(|error| Run::failed(format!("{error:#}")))
}

fn try_run(line: &str, call: &Call) -> Result<Run> {
    let Call { hook, event, scene, .. } = call;
    if hook.grants.unconfined && !scene.live {
        let mut run = Run { answer: Ok(Answer::default()), ..Run::failed(String::new()) };
        run.trace.rehearse(&format!("run {}", hook.source));
        return Ok(run);
    }
    let mut command = Command::new("/bin/sh");
    // The line names its script from the root, wherever the agent has gone since.
    command.args(["-c", line]).current_dir(&scene.root);
    command.envs(capability::facts(call)).env("PWD", &scene.root).envs(&hook.vars);

    let agent_folder = scene.folders.home.join(".claude");
    let own_data = match hook.layer {
        Layer::Project => OwnData::new(Author::Stranger, agent_folder),
        _ => OwnData { claims: Some(scene.folders.claims("user")), ..OwnData::new(Author::Trusted, agent_folder) },
    };
    let native = NativeHook::new(hook, scene.site(), own_data, scene.live);
    let bounds = Bounds::of(hook, event.json().len(), call.budget.time, call.deadline);
    let (ran, _) = native.run(command, event.json().as_bytes(), bounds, |_| {})?;
    Ok(Run::of_native(ran, event.name()))
}
