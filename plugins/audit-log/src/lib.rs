//! Keeps one JSON line for each event, with credentials masked.

use std::fs;
use std::io::{self, ErrorKind};
use std::time::SystemTime;

use hookcell_sdk::strings::abridge;
use hookcell_sdk::{Event, Result, Verdict, json, state};
use serde::Deserialize;

hookcell_sdk::hook!(log);

/// No one event may push much of the past out of the log.
const MAX_EVENT_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    /// Any other place needs a `write` grant.
    file: String,
    /// A log of this size becomes `FILE.1`.
    max_bytes: u64,
    /// How many full logs are kept.
    keep: u32,
    /// Each text in an event is cut to this.
    max_text_bytes: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { file: "/state/audit.jsonl".into(), max_bytes: 10_000_000, keep: 4, max_text_bytes: 4000 }
    }
}

fn log(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    if config.file.is_empty() || config.file.ends_with('/') {
        return Err(event.config_error("`file` must name a file"));
    }
    event.excuse_dry_run(append(event, &config))
}

fn append(event: &Event, config: &Config) -> Result<Verdict> {
    let (entry, path) = (entry(event, config.max_text_bytes)?, event.project_path(&config.file));
    let line = format!(r#"{{"time":"{}","event":{entry}}}"#, humantime::format_rfc3339_millis(SystemTime::now()));
    let written = state::append_line(&path, &line)
        .and_then(|size| if size >= config.max_bytes { rotate(&path, config.keep.max(1)) } else { Ok(()) });
    written.map_err(|error| format!("cannot write {path}: {error}"))?;
    Ok(Verdict::pass())
}

fn entry(event: &Event, max_text_bytes: usize) -> Result<String> {
    let json = event.raw(&[]).unwrap_or_default();
    if let Some(entry) = abridge(&json, max_text_bytes, MAX_EVENT_BYTES.max(max_text_bytes.saturating_mul(4)))? {
        return Ok(entry.lines().collect());
    }
    let (name, session, tool) = (event.name(), event.session_id(), event.tool_name());
    Ok(json!({ "hook_event_name": name, "session_id": session, "tool_name": tool, "omitted_bytes": json.len() })
        .to_string())
}

/// Each step is a rename, so a call that is killed on the way loses no line.
fn rotate(path: &str, keep: u32) -> io::Result<()> {
    let numbered = |number: u32| if number == 0 { path.into() } else { format!("{path}.{number}") };
    let is_free =
        |&number: &u32| fs::metadata(numbered(number)).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let last = (1..keep).find(is_free).unwrap_or(keep);
    (0..last).rev().try_for_each(|number| fs::rename(numbered(number), numbered(number + 1)))
}
