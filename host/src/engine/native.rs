//! Runs a hook's `command` under the standard grants, and reads a native hook's run as a plain program's.

use std::process::Command;

use anyhow::Result;

use crate::capability::{self, Call, Printed, Trace};
use crate::confine::{Author, Bounds, Ending, NativeHook, NativeRun, OwnData};
use crate::model::{Answer, Layer, plain};
use crate::sandbox::{Failure, Run};

pub(super) fn run_command(line: &str, call: &Call) -> Result<Run> {
    let Call { hook, event, environment, .. } = call;
    let is_rehearsed = environment.outside.is_rehearsed();
    if is_rehearsed && hook.grants.unconfined {
        let mut run = Run::with(Ok(Answer::default()));
        run.trace.rehearse(&format!("run {}", hook.source));
        return Ok(run);
    }
    call.on_wait.tell();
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
    let mut native = NativeHook::new(hook, environment.site(), own_data);
    if is_rehearsed {
        native.rehearse();
    }
    let bounds = Bounds::of(hook, event.json().len(), call.budget.time, call.deadline);
    let (ran, _) = native.run(command, event.json().as_bytes(), bounds, |_| {})?;
    Ok(read(ran, event.name()))
}

pub fn read(ran: NativeRun, event_name: &str) -> Run {
    let printed = Printed { stdout: ran.output.stdout.into(), stderr: ran.output.stderr.into() };
    let answer = match ran.ending {
        Ending::Exited(code) => {
            plain::read(event_name, code as u8, &printed.stdout, &String::from_utf8_lossy(&printed.stderr))
        }
        overrun => Err(overrun.to_string()),
    };
    let mut trace = Trace::default();
    ran.refusals.into_iter().for_each(|refusal| trace.refuse_program(refusal));
    ran.rehearsed.iter().for_each(|act| trace.rehearse(act));
    Run { time: ran.time, printed, trace, ..Run::with(answer.map_err(Failure::from)) }
}
