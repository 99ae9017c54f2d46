//! Runs the linter for each file that the agent writes, and hands its problems to the model.

use std::collections::BTreeMap;
use std::path::Path;

use hookcell_sdk::state::Entry;
use hookcell_sdk::strings::{first_lines, shorten};
use hookcell_sdk::{CapabilityError, Event, Result, Verdict, exec};
use serde::Deserialize;

hookcell_sdk::hook!(lint);

/// The agent moves longer context to a file.
const MAX_REPORT_BYTES: usize = 8000;
/// What a shell exits with when a program is missing.
const NOT_FOUND: i32 = 127;

/// Both tables lead from a file's extension to names of `exec` templates.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    /// The one to run first, which may change the file.
    formatters: BTreeMap<String, String>,
    /// The first of these that is granted and installed runs. An entry replaces the default for its extension.
    linters: BTreeMap<String, Vec<String>>,
    /// Counted in lines of the linter's output.
    max_problems: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { formatters: BTreeMap::new(), linters: BTreeMap::new(), max_problems: 20 }
    }
}

fn default_linters(extension: &str) -> &'static [&'static str] {
    match extension {
        "sh" | "bash" => &["shellcheck"],
        "py" | "pyi" => &["ruff", "flake8"],
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => &["eslint", "prettier"],
        "css" | "json" => &["prettier"],
        _ => &[],
    }
}

fn lint(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let is_bare = |key: &str| !key.contains(|char| ".*?[]{}|,/ ".contains(char));
    if let Some(key) = config.linters.keys().chain(config.formatters.keys()).find(|key| !is_bare(key)) {
        return Err(event.config_error(&format!("`{key}` is not a bare extension, such as `py`")));
    }
    let Some(path) = event.file_path() else { return Ok(Verdict::pass()) };
    let extension = Path::new(&path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let linters = match entry_for(config.linters, &extension) {
        Some(chosen) => chosen,
        None => exec::granted().map(|granted| {
            let defaults = default_linters(&extension).iter().map(|name| name.to_string());
            defaults.filter(|name| granted.contains(name)).collect()
        })?,
    };
    let formatter = Vec::from_iter(entry_for(config.formatters, &extension));

    let mut verdict = Verdict::pass();
    for names in [formatter, linters].iter().filter(|names| !names.is_empty()) {
        match run_first(names, &path, &event.project_root()) {
            Ok((_, output)) if output.is_success() => {}
            Ok((name, output)) => {
                let printed = [output.stdout, output.stderr].concat();
                let problems = first_lines(String::from_utf8_lossy(&printed).trim(), config.max_problems);
                let problems = shorten(&problems, MAX_REPORT_BYTES);
                return Ok(verdict.add_context(format!("{name} found problems in {path}:\n{problems}")));
            }
            // The agent's scratch files are not the project's business.
            Err(CapabilityError::Refused(_)) if !Path::new(&path).starts_with(event.project_root()) => {}
            Err(cause) if is_news(&cause.to_string()) => {
                verdict = verdict.tell_user(format!("{path} was not checked: {cause}"))
            }
            Err(_) => {}
        }
    }
    Ok(verdict)
}

fn entry_for<T>(table: BTreeMap<String, T>, extension: &str) -> Option<T> {
    table.into_iter().find(|(key, _)| key.eq_ignore_ascii_case(extension)).map(|(_, entry)| entry)
}

fn run_first<'a>(
    names: &'a [String],
    path: &str,
    root: &str,
) -> std::result::Result<(&'a str, exec::Output), CapabilityError> {
    let mut causes = Vec::new();
    for name in names {
        // A template may name the file either way.
        let program = exec::Program::named(name).value("path", path).value("paths", path);
        // Linters look for their ignore files in the folder where they start.
        match program.folder(root).run() {
            Err(CapabilityError::Failed(cause)) => causes.push(cause),
            // A version manager's shim is on PATH even where its program is not installed.
            Ok(output) if output.status == NOT_FOUND => causes.push(format!("`{name}` is not installed")),
            result => return result.map(|output| (name.as_str(), output)),
        }
    }
    Err(CapabilityError::Failed(causes.join("; ")))
}

/// A missing linter is worth one notice in a session, and not one for each edit.
fn is_news(cause: &str) -> bool {
    let told = Entry::for_session(cause);
    if matches!(told.load(), Ok(Some(true))) {
        return false;
    }
    // Without state, the user is told each time.
    let _ = told.save(&true);
    true
}
