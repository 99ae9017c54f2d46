//! Limits how often each tool is called in a session.

use std::num::NonZeroU32;
use std::time::UNIX_EPOCH;

use hookcell_sdk::state::Entry;
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(limit);

/// A time in milliseconds and its newline.
const LINE_BYTES: u64 = 14;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    calls: NonZeroU32,
    window: String,
}

impl Default for Config {
    fn default() -> Self {
        Self { calls: const { NonZeroU32::new(10).unwrap() }, window: "60s".into() }
    }
}

fn limit(event: &Event) -> Result<Verdict> {
    let Config { calls, window } = event.config()?;
    let length = humantime::parse_duration(&window).map_err(|_| {
        event.config_error(&format!("`window` is `{window}`; write a number and a unit, as in \"60s\" or \"5m\""))
    })?;
    // A patch of more files than the limit could never pass if each of them counted.
    if event.get(&["same_call"])? == Some(true) {
        return Ok(Verdict::pass());
    }
    let Some(tool) = event.tool_name() else { return Ok(Verdict::pass()) };

    // Concurrent calls take turns from here, so the clock is read after it.
    let allowed = Entry::for_session(&tool);
    let latest = allowed.last_lines(u64::from(calls.get()) * LINE_BYTES)?;
    let now = UNIX_EPOCH.elapsed()?.as_millis() as u64;
    if latest.len() >= calls.get() as usize {
        // After the clock is set back, a call can seem to lie ahead.
        let age = now.abs_diff(latest[0].parse()?);
        let wait = u64::try_from(length.as_millis()).unwrap_or(u64::MAX).saturating_sub(age).div_ceil(1000);
        if wait > 0 {
            return Ok(Verdict::deny(format!("{tool} is limited to {calls} calls in {window}. Try again in {wait}s.")));
        }
    }
    allowed.append(&format!("{now:013}"))?;
    Ok(Verdict::pass())
}
