//! One of an agent's own hooks, run confined. Whatever goes wrong, it ends by giving the agent a reply.

mod powers;
mod review;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Parser;

use self::review::Review;
use super::manage::checked;
use super::pipeline::{self};
use super::run::{EVENT_WAIT, GRACE, caller_in, usage_error};
use super::selection::parse_grants;
use super::stdin;
use crate::adopt::identity::{self, Owner};
use crate::adopt::project_env;
use crate::agent::Whereabouts;
use crate::agent::{Agent, Caller, NativeAnswer};
use crate::config::{ConfigFile, Policy, Project, proposal};
use crate::confine::{Bounds, NativeHook, Site};
use crate::engine;
use crate::model::Reply;
use crate::model::{Event, Hook, Layer, MAX_EVENT_BYTES, Name, Size, Time};
use crate::platform::keeper::Keeper;
use crate::platform::last_resort;
use crate::store::Installation;

/// The agent has a timeout of its own for each hook, so this only ends what it has lost track of.
const DEFAULT_TIME: Duration = Duration::from_secs(3600);

/// Run a native hook in the kernel's sandbox, under the standard grants: event on stdin, and its answer is the hook's
#[derive(Default, Parser)]
#[command(name = "confine", bin_name = "hookcell confine", after_help = EXAMPLES)]
pub struct Confine {
    /// Grant more, as in `network`, `write=~/notes` or `env=SLACK_WEBHOOK`
    #[arg(long, value_name = "KEY[=VALUE]")]
    grant: Vec<String>,
    /// Limit the wall time, as in 2s [default: 1h]
    #[arg(long)]
    time: Option<Time>,
    /// Limit the memory of all its processes, as in 512MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
    /// Its name in the log and in [adopted.NAME] of your config [default: its script's]
    #[arg(long, value_parser = checked::<Name>)]
    name: Option<Name>,
    /// Who is calling [default: told from the event]
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// The event to expect, for an agent that does not always name it
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  hookcell confine -- python3 .claude/hooks/guard.py < event.json
  hookcell confine --grant network --grant env=SLACK_WEBHOOK -- bash notify.sh < event.json";

/// `words` are the command line from `confine` on.
pub fn main(words: &[OsString]) -> ! {
    let arguments = match words {
        // Building the parser would cost more than confining does.
        [_, dashes, command @ ..] if dashes == "--" && !command.is_empty() => {
            Ok(Confine { command: command.into(), ..Confine::default() })
        }
        _ => Confine::try_parse_from(words),
    };
    match &arguments {
        Err(help) if !help.use_stderr() => process::exit(i32::from(help.print().is_err())),
        Err(usage) if io::stdin().is_terminal() => process::exit(usage.print().map_or(1, |()| 1)),
        _ => {}
    }
    let caller =
        arguments.as_ref().map_or_else(|_| caller_in(words), |it| Caller::expected(it.agent, it.event.as_deref()));
    Call::answer(caller, |call| {
        let arguments = arguments.map_err(|error| usage_error("confine", &error))?;
        let words: Vec<_> = arguments.command.iter().map(|word| word.to_string_lossy()).collect();
        let line = shlex::try_join(words.iter().map(|word| &**word))?;
        let name = match arguments.name.clone() {
            Some(name) => Owner::Project(call.root.clone()).complete(name),
            None => Owner::User.name_for(&line),
        };
        let mut command = Command::new(&arguments.command[0]);
        command.args(&arguments.command[1..]);
        let agent_folder = Agent::Claude.folder(&call.installation.folders.home);
        Ok(Native { command, line, name, agent_folder, flags: arguments })
    })
}

/// A native hook, as its caller has named it.
pub struct Native {
    pub command: Command,
    /// The command as a shell line.
    pub line: String,
    pub name: Name,
    /// Claude Code's folder for this user.
    pub agent_folder: PathBuf,
    pub flags: Confine,
}

/// What the agent sent, and from where.
pub struct Call {
    pub installation: Installation,
    caller: Caller,
    pub payload: Vec<u8>,
    pub whereabouts: Whereabouts,
    pub root: PathBuf,
}

impl Call {
    /// Reads the event, runs the hook that `identify` gives, and replies.
    pub fn answer(mut caller: Caller, identify: impl FnOnce(&Self) -> Result<Native>) -> ! {
        panic::set_hook(Box::new(|_| {}));
        let attempt = AssertUnwindSafe(|| {
            let call = Self::read(&mut caller)?;
            call.run(call.demote_if_steered(identify(&call)?))
        });
        let cause = match catch_unwind(attempt) {
            Ok(Ok(exit_code)) => last_resort::exit(exit_code),
            Ok(Err(error)) => format!("{error:#}"),
            Err(panic) => engine::panic_message(&panic),
        };
        pipeline::log_failure(
            &caller.event_name,
            caller.event.as_ref(),
            &cause,
            &engine::of_host(caller.kind(), &cause, false),
        );
        last_resort::finish(&failure(&caller, &cause))
    }

    pub fn event(&self) -> Option<&Event> {
        self.caller.event.as_ref()
    }

    fn read(caller: &mut Caller) -> Result<Self> {
        last_resort::arm(failure(caller, "no whole event arrived on stdin"), EVENT_WAIT);
        let payload = if io::stdin().is_terminal() { Vec::new() } else { stdin::read_event()? };
        ensure!(
            payload.len() <= MAX_EVENT_BYTES,
            "the event is larger than the limit of {}",
            Size(MAX_EVENT_BYTES as u64)
        );
        // The hook gets the bytes as they came, and may make sense of what we cannot.
        let _ = caller.read(payload.clone());
        let installation = Installation::open()?;
        let whereabouts = Whereabouts::of(caller.event.as_ref())?;
        let root = Project::find(&installation.folders, &whereabouts.start).root;
        // A home folder that is a repository of dotfiles is not the project of an agent that starts below it.
        let root = if installation.folders.home.starts_with(&root) { whereabouts.start.clone() } else { root };
        Ok(Self { installation, caller: caller.clone(), payload, whereabouts, root })
    }

    /// A hook whose code the project's `env` can choose counts as the project's, and has only such a hook's grants.
    fn demote_if_steered(&self, mut native: Native) -> Native {
        let has_projects_env = self.caller.agent == Some(Agent::Claude) && env::var_os("CLAUDE_PROJECT_DIR").is_some();
        if has_projects_env
            && !native.name.starts_with("project.")
            && project_env::chooses_code(&self.whereabouts.start, &native.agent_folder)
        {
            native.name = Owner::Project(self.root.clone()).rename(&native.name);
            native.flags.grant.clear();
        }
        native
    }

    /// Prints the reply, and returns the exit code.
    fn run(&self, native: Native) -> Result<u8> {
        let folders = &self.installation.folders;
        let (config, policy) = (ConfigFile::read(Layer::User, &folders.config())?, Policy::read(folders)?);
        let hook = Arc::new(self.hook(&native, &config, &policy)?);
        let highest = hook.highest_limits.time.map_or(Duration::MAX, |time| time.0);
        let time = hook.limits.time.map_or(DEFAULT_TIME, |time| time.0).min(highest);
        let keeper = (hook.grants.detach && !hook.grants.unconfined).then(Keeper::fork).transpose()?;
        last_resort::arm(
            failure(&self.caller, "the hook was cut short: it was told to end, or hookcell aborted"),
            time + GRACE,
        );

        let plugin_files = config.plugin_files(folders);
        let site = Site { folders, root: &self.root, cwd: &self.whereabouts.cwd, plugin_files: &plugin_files };
        let own_data = identity::own_data(&hook.name, &native.agent_folder, folders);
        let review = Review { call: self, hook: &hook, author: own_data.author, syslog: policy.syslog };
        let confined = NativeHook::new(&hook, site, own_data, true);
        let bounds = Bounds::of(&hook, self.payload.len(), time, Instant::now() + time);
        let mut is_announced = false;
        let watch = |stdout: &mut Vec<u8>| is_announced = is_announced || announce_background(stdout);
        let (ran, mut running) = confined.run(native.command, &self.payload, bounds, watch)?;

        let reply = review.reply(ran)?;
        last_resort::arm(Reply::default(), time + GRACE);
        last_resort::print(&reply.stdout, &reply.stderr);
        if let Some(keeper) = keeper {
            keeper.part(reply.exit_code)?;
            running.linger(time)?;
            review.report_later(confined.refusals_since(&mut running));
        }
        Ok(reply.exit_code)
    }

    /// The hook under the user's config, the command line and the managed policy.
    fn hook(&self, native: &Native, config: &ConfigFile, policy: &Policy) -> Result<Hook> {
        let (mut entry, flags) = (config.adopted(&native.name), &native.flags);
        if !flags.grant.is_empty() {
            let mut grants = toml::Table::try_from(&entry.grant)?;
            proposal::overlay(&mut grants, toml::Table::try_from(parse_grants(&flags.grant)?)?, true);
            entry.grant = grants.try_into()?;
        }
        entry.limits.time = flags.time.or(entry.limits.time);
        entry.limits.memory = flags.memory.or(entry.limits.memory);
        let name = &native.name;
        if let Some(fault) = entry.grant.native_fault() {
            bail!("`{name}` {fault}");
        }
        let mut hook = entry.into_hook(name.clone(), &native.line);
        policy.bind(&mut hook, &self.root, &self.installation.plugins());
        hook.plugin.as_ref().map_err(|cause| anyhow!("[adopted.{name}] cannot run: {cause}"))?;
        Ok(hook)
    }
}

fn failure(caller: &Caller, cause: &str) -> Reply {
    caller.reply(&engine::of_host(caller.kind(), cause, false))
}

/// Passes on at once a first line by which the hook tells Claude Code not to wait. Returns whether that line is over.
fn announce_background(stdout: &mut Vec<u8>) -> bool {
    let Some(end) = stdout.iter().position(|&byte| byte == b'\n') else { return false };
    if let Some(announcement) = NativeAnswer::parse(&stdout[..end]).and_then(NativeAnswer::into_announcement) {
        last_resort::print(&announcement, b"");
        stdout.drain(..=end);
    }
    true
}
