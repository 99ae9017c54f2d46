//! Tells the user at the end of a turn how long each tool took.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hookcell_sdk::state::Entry;
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(time);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    /// A turn whose tools took less gets no summary.
    min_seconds: u32,
}

#[derive(Default)]
struct Total {
    milliseconds: u64,
    calls: u32,
}

fn time(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let calls = Entry::for_session("calls");
    // A turn that the user interrupts has no Stop, so each call is noted with its turn.
    let turn = event.get::<String>(&["prompt_id"])?.unwrap_or_default();
    if event.name() != "Stop" {
        // The agent's own figure leaves out the wait for permission.
        if let Some((tool, milliseconds)) = event.tool_name().zip(event.get::<u64>(&["duration_ms"])?) {
            calls.append(&format!("{turn} {milliseconds} {}", tool.escape_debug()))?;
        }
        return Ok(Verdict::pass());
    }
    let lines = calls.last_lines(u64::MAX)?;
    calls.remove()?;
    let mut totals = BTreeMap::<&str, Total>::new();
    for (milliseconds, tool) in
        lines.iter().filter_map(|line| line.strip_prefix(&turn)?.strip_prefix(' ')?.split_once(' '))
    {
        let total = totals.entry(tool).or_default();
        total.milliseconds += milliseconds.parse::<u64>()?;
        total.calls += 1;
    }
    let sum: u64 = totals.values().map(|total| total.milliseconds).sum();
    if totals.is_empty() || sum < u64::from(config.min_seconds) * 1000 {
        return Ok(Verdict::pass());
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|(_, total)| Reverse(total.milliseconds));
    let parts: Vec<_> = totals
        .iter()
        .map(|(tool, total)| format!("{tool} ×{} {}", total.calls, readable(total.milliseconds)))
        .collect();
    Ok(Verdict::pass().tell_user(format!("Tools took {}: {}", readable(sum), parts.join(", "))))
}

fn readable(milliseconds: u64) -> String {
    match (milliseconds / 60_000, milliseconds / 1000 % 60) {
        (0, 0) => format!("{milliseconds}ms"),
        (0, seconds) => format!("{seconds}.{}s", milliseconds / 100 % 10),
        (minutes, seconds) => format!("{minutes}m{seconds:02}s"),
    }
}
