//! The hook itself. Whatever goes wrong, it ends by giving the agent a reply.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{env, process};

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};

use super::pipeline::{self};
use super::selection::Flags;
use super::{background, report, stdin};
use crate::adopt;
use crate::agent::{Agent, Caller, SettingsScope};
use crate::engine::CALL_TIME;
use crate::engine::{self, Phase};
use crate::model::Answer;
use crate::model::Reply;
use crate::platform::last_resort;
use crate::store::Installation;
use crate::store::captures;

/// An agent writes the event at once, so a longer wait is for a person or a stuck pipe.
pub const EVENT_WAIT: Duration = Duration::from_secs(20);
/// How long after its deadline a call that is stuck in the kernel is given up.
pub const GRACE: Duration = Duration::from_secs(3);

/// Judge the event on stdin and answer the agent: this is the hook command
#[derive(Default, Parser)]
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
    /// Who is calling [default: told from the event]
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// Which of the agent's settings files has this entry. It steps aside for ours in a higher one
    #[arg(long, value_enum, requires = "agent")]
    scope: Option<SettingsScope>,
    #[arg(long = background::FLAG, hide = true)]
    background: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell run < event.json
  hookcell run ./lint.wasm --grant read=. --grant powers=context --time 20s < event.json";

/// `words` are the command line from `run` on.
pub fn main(words: &[OsString]) -> ! {
    let deadline = Instant::now() + CALL_TIME;
    let arguments = match parse_arguments(words) {
        Err(help) if !help.use_stderr() => process::exit(i32::from(help.print().is_err())),
        Ok(arguments) if arguments.background => background::main(&arguments),
        arguments => arguments,
    };
    // A panic's text goes into the reply, and not beside it.
    panic::set_hook(Box::new(|_| {}));
    let caller = match &arguments {
        Ok(arguments) => Caller::expected(arguments.agent, arguments.event.as_deref()),
        Err(_) => caller_in(words),
    };
    let mut call = Call { words, caller, withholds_output: false };
    let reply = match catch_unwind(AssertUnwindSafe(|| call.answer(arguments, deadline))) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => call.logged_failure(&format!("{error:#}")),
        Err(panic) => call.logged_failure(&engine::panic_message(&panic)),
    };
    last_resort::finish(&reply)
}

/// The line that `install` registers is taken as it is: building the parser would add a twentieth to the call.
fn parse_arguments(words: &[OsString]) -> Result<Run, clap::Error> {
    match words.iter().map(|word| word.to_str()).collect::<Vec<_>>()[1..] {
        [] => Ok(Run::default()),
        [Some("--event"), Some(name)] if !name.starts_with('-') => {
            Ok(Run { event: Some(name.into()), ..Run::default() })
        }
        _ => Run::try_parse_from(words),
    }
}

/// What is known so far, which decides the reply if the call can go no further.
struct Call<'a> {
    words: &'a [OsString],
    caller: Caller,
    withholds_output: bool,
}

impl Call<'_> {
    fn answer(&mut self, arguments: Result<Run, clap::Error>, deadline: Instant) -> Result<Reply> {
        last_resort::arm(self.failure("no whole event arrived on stdin"), EVENT_WAIT);
        let events = stdin::read_event().and_then(|payload| self.caller.read(payload));
        let (arguments, events) = (arguments.map_err(|error| usage_error("run", &error))?, events?);
        self.arm(deadline);

        let installation = Installation::open()?;
        // An entry that a person wrote is theirs to place.
        let is_installed = arguments.plugins.is_empty() && arguments.agent.is_some() == arguments.scope.is_some();
        if is_installed && self.caller.is_judged_elsewhere(arguments.scope, &installation.folders.home) {
            return Ok(self.caller.reply(&Answer::default()));
        }
        let plan = installation.plan(&events[0], &arguments.plugins, &arguments.flags)?;
        if env::var_os(captures::VARIABLE).is_some_and(|value| value == "1") {
            // No variable may change a verdict, so a failure shows only when the event is asked for.
            let _ = captures::keep(&events[0], &plan.environment.root, &installation.folders);
        }
        let is_masked = |event| {
            plan.hooks
                .iter()
                .any(|hook| engine::withholds_on_failure(hook, event) && hook.reason_to_skip(event).is_none())
        };
        if events.iter().any(is_masked) {
            self.withholds_output = true;
            self.arm(deadline);
        }
        let root = plan.environment.root.clone();
        let mut judgements = installation.decide(plan, &events, Phase::Reply, deadline);
        background::follow_up(&installation, self.words, &mut judgements);
        if events[0].name() == "SessionStart" {
            judgements.answer.messages.extend(adopt::session_notice(&installation, &events[0], &root));
        }

        let mut reply = self.caller.reply(&judgements.answer);
        if env::var_os("HOOK_DEBUG").is_some_and(|value| value == "1") {
            reply.stderr += &anstream::adapter::strip_str(&report::text(&judgements)).to_string();
        }
        // The process ends next, and freeing a large event would only add to its time.
        std::mem::forget((judgements, events));
        Ok(reply)
    }

    fn arm(&self, deadline: Instant) {
        let reply = self.failure("the call was cut short: it hung past its deadline, was told to end, or aborted");
        last_resort::arm(reply, deadline.saturating_duration_since(Instant::now()) + GRACE);
    }

    fn logged_failure(&mut self, cause: &str) -> Reply {
        if self.caller.event_name == "PostToolUse" && !self.withholds_output {
            let masks = || {
                let arguments = parse_arguments(self.words)?;
                pipeline::masks_any_output(&arguments.plugins, &arguments.flags)
            };
            self.withholds_output = !matches!(catch_unwind(masks), Ok(Ok(false)));
        }
        pipeline::log_failure(&self.caller.event_name, self.caller.event.as_ref(), cause, &self.failed(cause));
        self.failure(cause)
    }

    fn failure(&self, cause: &str) -> Reply {
        self.caller.reply(&self.failed(cause))
    }

    fn failed(&self, cause: &str) -> Answer {
        engine::of_host(self.caller.kind(), cause, self.withholds_output)
    }
}

/// Who is calling, by arguments that do not parse as a whole.
pub fn caller_in(words: &[OsString]) -> Caller {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let flag = |name: &str| {
        let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
        words.find(|word| *word == name).and_then(|_| words.next())
    };
    Caller::expected(flag("--agent").and_then(|it| Agent::from_str(it, true).ok()), flag("--event"))
}

pub fn usage_error(command: &str, error: &clap::Error) -> anyhow::Error {
    let rendered = error.render().to_string();
    let lines = rendered.lines().map(str::trim).filter(|line| line.starts_with("error:") || line.contains("similar"));
    let cause = lines.map(|line| line.trim_start_matches("error: ").trim_start_matches("tip: ")).collect::<Vec<_>>();
    anyhow!("the hook's command line is wrong: {}. See `hookcell {command} --help`.", cause.join("; "))
}
