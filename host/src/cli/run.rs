//! The hook itself. Whatever goes wrong, it ends by giving the agent a reply.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{env, process};

use anyhow::{Context, Result, anyhow};
use clap::Parser;

use super::pipeline::{self, CALL_TIME, Installation};
use super::selection::Flags;
use super::{background, report};
use crate::agent::{Reply, claude};
use crate::chain::{self, Phase};
use crate::hook::{Answer, Event, EventKind, MAX_EVENT_BYTES, Output};
use crate::platform::last_resort;

/// An agent writes the event at once, so a longer wait is for a person or a stuck pipe.
const EVENT_WAIT: Duration = Duration::from_secs(20);
/// How long after its deadline a call that is stuck in the kernel is given up.
const GRACE: Duration = Duration::from_secs(3);

/// Judge the event on stdin and answer the agent: this is the hook command
#[derive(Parser)]
#[command(name = "run", bin_name = "hookcell run", after_help = EXAMPLES)]
pub struct Run {
    /// Run these files or `builtin:NAME`s, and any managed hooks, in place of the configured ones
    #[arg(value_name = "PLUGIN")]
    pub plugins: Vec<String>,
    #[command(flatten)]
    pub flags: Flags,
    /// The event to expect, so that even an unreadable one gets the right answer
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    #[arg(long = background::FLAG, hide = true)]
    background: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell run < event.json
  hookcell run ./lint.wasm --grant read=. --grant powers=context --time 20s < event.json";

pub fn main() -> ! {
    let deadline = Instant::now() + CALL_TIME;
    let arguments = match Run::try_parse_from(env::args_os().skip(1)) {
        Err(help) if !help.use_stderr() => process::exit(i32::from(help.print().is_err())),
        Ok(arguments) if arguments.background => background::main(&arguments),
        arguments => arguments,
    };
    // A panic's text goes into the reply, and not beside it.
    panic::set_hook(Box::new(|_| {}));
    let name = arguments.as_ref().map_or_else(|_| event_flag(), |arguments| arguments.event.clone());
    let mut call = Call { name, event: None, withholds_output: false };
    let reply = match catch_unwind(AssertUnwindSafe(|| call.answer(arguments, deadline))) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => call.logged_failure(&format!("{error:#}")),
        Err(panic) => call.logged_failure(&chain::panic_message(&panic)),
    };
    last_resort::finish(&reply)
}

/// What is known so far, which decides the reply if the call can go no further.
struct Call {
    name: Option<String>,
    event: Option<Event>,
    withholds_output: bool,
}

impl Call {
    fn answer(&mut self, arguments: Result<Run, clap::Error>, deadline: Instant) -> Result<Reply> {
        last_resort::arm(self.failure("no whole event arrived on stdin"), EVENT_WAIT);
        let event = read_stdin().and_then(|payload| claude::read(payload, self.name.as_deref()));
        if let Ok(event) = &event {
            (self.name, self.event) = (Some(event.name().into()), Some(event.clone()));
        }
        let (arguments, event) = (arguments.map_err(usage_error)?, event?);
        self.arm(deadline);

        let installation = Installation::open()?;
        let plan = installation.plan(&event, &arguments.plugins, &arguments.flags)?;
        if plan
            .hooks
            .iter()
            .any(|hook| chain::withholds_on_failure(hook, &event) && hook.reason_to_skip(&event).is_none())
        {
            self.withholds_output = true;
            self.arm(deadline);
        }
        let mut judgement = installation.decide(plan, event, Phase::Reply, deadline);
        background::follow_up(&installation, &mut judgement);

        let mut reply = claude::reply(judgement.event.name(), Some(&judgement.event), &judgement.answer);
        if env::var_os("HOOK_DEBUG").is_some_and(|value| value == "1") {
            reply.stderr += &anstream::adapter::strip_str(&report::text(&judgement)).to_string();
        }
        // The process ends next, and freeing a large event would only add to its time.
        std::mem::forget(judgement);
        Ok(reply)
    }

    fn arm(&self, deadline: Instant) {
        let reply = self.failure("the call was cut short: it hung past its deadline, was told to end, or aborted");
        last_resort::arm(reply, deadline.saturating_duration_since(Instant::now()) + GRACE);
    }

    fn logged_failure(&self, cause: &str) -> Reply {
        pipeline::log_failure(
            self.name.as_deref().unwrap_or_default(),
            self.event.as_ref(),
            cause,
            &self.failed(cause),
        );
        self.failure(cause)
    }

    fn failure(&self, cause: &str) -> Reply {
        claude::reply(self.name.as_deref().unwrap_or_default(), self.event.as_ref(), &self.failed(cause))
    }

    fn failed(&self, cause: &str) -> Answer {
        let kind = self.event.as_ref().map(Event::kind).or_else(|| EventKind::named(self.name.as_ref()?));
        Answer { output: self.withholds_output.then_some(Output::Withheld), ..chain::of_host(kind, cause) }
    }
}

/// Reads no more than it takes to know that the event is too large.
pub fn read_stdin() -> Result<Vec<u8>> {
    // Only the pages that are written cost anything, and a buffer that never grows is never copied.
    let mut payload = Vec::with_capacity(MAX_EVENT_BYTES + 1);
    io::stdin()
        .lock()
        .take(MAX_EVENT_BYTES as u64 + 1)
        .read_to_end(&mut payload)
        .context("cannot read the event on stdin")?;
    Ok(payload)
}

/// `--event`, from arguments that do not parse as a whole.
fn event_flag() -> Option<String> {
    let arguments: Vec<_> = env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut words = arguments.iter().flat_map(|argument| argument.splitn(2, '='));
    words.find(|word| *word == "--event").and_then(|_| words.next()).map(String::from)
}

fn usage_error(error: clap::Error) -> anyhow::Error {
    let rendered = error.render().to_string();
    let lines = rendered.lines().map(str::trim).filter(|line| line.starts_with("error:") || line.contains("similar"));
    let cause = lines.map(|line| line.trim_start_matches("error: ").trim_start_matches("tip: ")).collect::<Vec<_>>();
    anyhow!("the hook's command line is wrong: {}. See `hookcell run --help`.", cause.join("; "))
}
