//! From the event to the reply.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::review::Review;
use super::{AdoptedCall, Native};
use crate::adopt::identity;
use crate::agent::{Caller, NativeAnswer};
use crate::config::{ConfigFile, Policy};
use crate::confine::{Bounds, NativeHook, Site};
use crate::engine::OutputPolicy;
use crate::model::Layer;
use crate::platform::keeper::Keeper;
use crate::platform::{self, last_resort};
use crate::serve::fallback::{self, GRACE};

/// The agent has a timeout of its own for each hook, so this only ends what it has lost track of.
const DEFAULT_TIME: Duration = Duration::from_secs(3600);
const CUT_SHORT: &str = "the hook was cut short: it was told to end, or hookcell aborted";

/// Reads the event, runs the hook that `identify` gives, and replies.
pub fn answer(mut caller: Caller, identify: impl FnOnce(&AdoptedCall) -> Result<Native>) -> ! {
    let ended = fallback::attempt(|| {
        fallback::prepare_for_event(&caller);
        let call = AdoptedCall::read(&mut caller)?;
        let mut native = identify(&call)?;
        native.demote_if_steered(&call);
        run(&call, native)
    });
    match ended {
        Ok(exit_code) => last_resort::exit(exit_code),
        Err(cause) => fallback::give(&caller, &cause, OutputPolicy::Show),
    }
}

/// Prints the reply, and returns the exit code.
fn run(call: &AdoptedCall, native: Native) -> Result<u8> {
    let folders = &call.installation.folders;
    let (config, policy) = (ConfigFile::read(Layer::User, &folders.config())?, Policy::read(folders)?);
    let hook = Arc::new(native.hook(call, &config, &policy)?);
    let highest = hook.highest_limits.time.map_or(Duration::MAX, |time| time.0);
    let time = hook.limits.time.map_or(DEFAULT_TIME, |time| time.0).min(highest);
    // After the fork, the parent is hookcell itself.
    let starter = platform::parent_process();
    fallback::prepare(&call.caller, CUT_SHORT, OutputPolicy::Show, time + GRACE);
    let keeper = if hook.grants.detach && !hook.grants.unconfined { Some(Keeper::fork()?) } else { None };
    // A child inherits no alarm.
    last_resort::set_alarm(time + GRACE);

    let plugin_files = config.plugin_files(folders);
    let site = Site { folders, root: &call.root, cwd: &call.whereabouts.cwd, plugin_files: &plugin_files };
    let mut own_data = identity::own_data(&hook.name, &native.agent_folder, folders);
    if hook.name.starts_with("plugin.") {
        own_data.find_plugin_root();
    }
    let review = Review { call, hook: &hook, author: own_data.author, syslog: policy.syslog };
    let mut confined = NativeHook::new(&hook, site, own_data);
    confined.set_starter(starter);
    let bounds = Bounds::of(&hook, call.payload.len(), time, Instant::now() + time);
    let mut is_announced = false;
    let watch = |stdout: &mut Vec<u8>| is_announced = is_announced || announce_background(stdout);
    let (ran, mut running) = confined.run(native.command, &call.payload, bounds, watch)?;

    let reply = review.reply(ran)?;
    last_resort::disarm(reply.exit_code);
    last_resort::print(&reply.stdout, &reply.stderr);
    if let Some(keeper) = keeper {
        keeper.part(reply.exit_code)?;
        last_resort::set_alarm(time + GRACE);
        running.linger(time)?;
        review.report_later(confined.refusals_since(&mut running));
    }
    Ok(reply.exit_code)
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
