//! Hooks that run after the reply, in a process of their own that the agent does not wait for.

use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Stdio};
use std::time::{Duration, Instant};
use std::{env, iter};

use anyhow::Result;

use super::pipeline::Installation;
use super::run::{Run, read_stdin};
use crate::agent::{Reply, claude};
use crate::chain::{Judgement, Outcome, Phase};
use crate::hook::{Event, Mode, Role, text};
use crate::platform::{self, last_resort};
use crate::store::files;

/// The hidden flag of `run` that selects [`main`].
pub const FLAG: &str = "background-phase";
const BACKGROUND_TIME: Duration = Duration::from_secs(600);

/// Starts the hooks that were deferred, and adds to the answer what earlier ones left to say.
pub fn follow_up(installation: &Installation, judgement: &mut Judgement) {
    let has_background = judgement.steps.iter().any(|step| step.hook.background);
    // On the other events the agent may show no message.
    if has_background && judgement.event.kind().role != Role::Report {
        judgement.answer.messages.extend(installation.memory().take_notices());
    }
    if judgement.steps.iter().any(|step| matches!(step.outcome, Outcome::Deferred))
        && let Err(error) = start(installation, &judgement.event)
    {
        judgement
            .answer
            .messages
            .push(text::labelled("hookcell", &format!("cannot start the background hooks: {error:#}")));
    }
}

fn start(installation: &Installation, event: &Event) -> Result<()> {
    // A file with no name, because a pipe would make us wait for the reader.
    files::make_private_folder(&installation.folders.data())?;
    let mut handed_over = tempfile::tempfile_in(installation.folders.data())?;
    handed_over.write_all(event.json().as_bytes())?;
    handed_over.rewind()?;
    let arguments = ["run".into(), format!("--{FLAG}").into()].into_iter().chain(env::args_os().skip(2));
    let mut command = platform::this_program()?;
    let last_words = installation.memory().open_notices()?;
    command.args(arguments).stdin(handed_over).stdout(last_words).stderr(Stdio::null()).process_group(0).spawn()?;
    Ok(())
}

pub fn main(arguments: &Run) -> ! {
    let stdout = text::labelled("hookcell", "hooks in the background were cut short, on an earlier event") + "\n";
    last_resort::arm(Reply { stdout, ..Reply::default() }, BACKGROUND_TIME + Duration::from_secs(5));
    if let Ok(installation) = Installation::open() {
        let notices = run(&installation, arguments);
        for notice in notices.unwrap_or_else(|error| vec![text::labelled("hookcell", &format!("{error:#}"))]) {
            // There is nobody left to tell if this fails.
            let _ = installation.memory().leave_notice(&notice);
        }
    }
    process::exit(0)
}

/// What the user should hear of it.
fn run(installation: &Installation, arguments: &Run) -> Result<Vec<String>> {
    let event = claude::read(read_stdin()?, None)?;
    let plan = installation.plan(&event, &arguments.plugins, &arguments.flags)?;
    let judgement = installation.decide(plan, event, Phase::Background, Instant::now() + BACKGROUND_TIME);
    let said = judgement.steps.into_iter().filter_map(|step| match step.outcome {
        Outcome::Ran { answer, .. } if step.hook.mode == Mode::Enforce => Some(answer),
        _ => None,
    });
    let lines = said.flat_map(|answer| iter::chain(answer.verdict.reason().map(String::from), answer.messages));
    Ok(lines.map(|line| format!("{line} (in the background, on an earlier event)")).collect())
}
