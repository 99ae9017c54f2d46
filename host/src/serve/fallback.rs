//! The reply of a call that hookcell itself cannot finish.

use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::Result;

use crate::agent::Caller;
use crate::engine::{OutputPolicy, failure, journal};
use crate::platform::last_resort;

/// An agent writes the event at once, so a longer wait is for a person or a stuck pipe.
const EVENT_WAIT: Duration = Duration::from_secs(20);
/// How long after its time a call that is stuck in the kernel is given up.
pub const GRACE: Duration = Duration::from_secs(3);

/// Gives the cause if `work` fails or panics. A panic's text then goes into the reply, and not beside it.
pub fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    panic::set_hook(Box::new(|_| {}));
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| format!("{error:#}")),
        Err(panic) => Err(failure::panic_message(&panic)),
    }
}

pub fn prepare_for_event(caller: &Caller) {
    prepare(caller, "no whole event arrived on stdin", OutputPolicy::Show, EVENT_WAIT);
}

/// Has a signal give the reply for `cause` if this process crashes, is told to end or takes longer than `time`.
pub fn prepare(caller: &Caller, cause: &str, output: OutputPolicy, time: Duration) {
    last_resort::arm(caller.reply(&failure::of_host(caller.kind(), cause, output)), time);
}

/// Logs `cause`, and gives the reply for it now.
pub fn give(caller: &Caller, cause: &str, output: OutputPolicy) -> ! {
    let answer = failure::of_host(caller.kind(), cause, output);
    journal::log_failure(&caller.event_name, caller.event.as_ref(), cause, &answer);
    last_resort::finish(&caller.reply(&answer))
}
