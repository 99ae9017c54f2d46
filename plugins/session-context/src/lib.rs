//! Gives the model the branch, the git status and chosen files when a session starts.

mod git;

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use hookcell_sdk::sensitive::{MARGIN_BYTES, mask_start};
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(describe);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    git: bool,
    max_changes: usize,
    /// Each needs a `read` grant. One that does not exist is left out.
    files: Vec<String>,
    /// For all files together. The agent moves context of over 10,000 characters to a file.
    max_bytes: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { git: true, max_changes: 20, files: vec!["TODO.md".into()], max_bytes: 7000 }
    }
}

fn describe(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    if let Some(name) = config.files.iter().find(|name| name.contains('*')) {
        return Err(event.config_error(&format!("`{name}` in `files` is a pattern; name each file")));
    }
    let mut parts = Vec::new();
    if config.git {
        parts.push(git::status(event, config.max_changes));
    }
    for name in &config.files {
        parts.push(describe_file(event, name, config.max_bytes / config.files.len()));
    }
    // One part that fails does not cost the model the others.
    let mut verdict = Verdict::pass();
    for part in parts {
        match part {
            Ok(Some(text)) => verdict = verdict.add_context(text),
            Ok(None) => {}
            Err(error) => verdict = verdict.tell_user(error.to_string()),
        }
    }
    Ok(verdict)
}

/// `None` if the file does not exist.
fn describe_file(event: &Event, name: &str, max_bytes: usize) -> Result<Option<String>> {
    match start_of(&event.project_path(name), max_bytes) {
        Ok(text) => Ok(Some(format!("{name}:\n{text}"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => {
            let grant = match event.config_file() {
                Some(file) => format!("`read` in the grant of [hooks.{}] in {file}", event.hook_name()),
                None => "a `--grant read=…` of its command line".into(),
            };
            Err(format!("cannot read {name}: {error}. Is it under {grant}?").into())
        }
    }
}

fn start_of(path: &str, max_bytes: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes as u64 + MARGIN_BYTES as u64).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let (start, left) = mask_start(text.trim_start_matches('\u{feff}').trim_end(), max_bytes);
    let is_cut = left > 0 || bytes.len() >= max_bytes.saturating_add(MARGIN_BYTES);
    Ok(if is_cut { format!("{start}\n… (the file goes on)") } else { start.into() })
}
