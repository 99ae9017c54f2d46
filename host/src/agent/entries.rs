//! Writes hookcell's entries for a settings file, and reads any that are there.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Agent, SettingsScope, Setup, TIMEOUT_SECONDS};
use crate::model::{EventKind, Role};
use crate::platform::installed_path;
use crate::store::files;

/// A hook entry in a settings file.
#[derive(Debug)]
pub struct Registered {
    /// By Claude Code's name, where it has one.
    pub event: String,
    pub matcher: Option<String>,
    /// A shell line, with any `args` quoted into it. It is empty for other kinds of hook, such as `http`.
    pub command: String,
    pub timeout: Duration,
    /// Whether a crash blocks the action. `None` if the agent has no such setting.
    pub fails_closed: Option<bool>,
    /// Whether the agent runs it on every such event, and waits for it.
    pub sees_all: bool,
    /// Whether it runs hookcell's configured hooks, as the entries of `install` do.
    pub is_ours: bool,
    /// Whether it runs something other than hookcell, and so outside the sandbox.
    pub is_native: bool,
    /// Where it is in the file, as a JSON pointer.
    pub pointer: String,
}

impl Agent {
    /// What `install` puts in each event's list. `program` is quoted for the shell.
    pub fn entries(self, program: &str, scope: SettingsScope) -> Vec<(&'static str, Value)> {
        let Setup { timeout: (timeout, unit, _), fail_closed, grouped, command_key, .. } = *self.setup();
        let agent = match self {
            // These two run equal commands once, however many files have them.
            Self::Claude => String::new(),
            Self::Gemini => format!(" --agent {}", self.name()),
            _ => format!(" --agent {} --scope {scope}", self.name()),
        };
        let entry = |(own, kind): (&'static str, EventKind)| {
            // The arguments stay in `command`: most agents drop `args`, also from Claude Code's files.
            let mut entry =
                json!({ "type": "command", command_key: format!("{program} run{agent} --event {}", kind.name) });
            // Codex allows no more here, and warns at each start of an entry that asks for it.
            let seconds = if (self, own) == (Self::Codex, "SessionEnd") { 3 } else { TIMEOUT_SECONDS };
            entry[timeout] = (seconds * 1000 / unit.as_millis() as u64).into();
            if let Some((key, value)) = fail_closed.filter(|_| kind.role == Role::Guarded) {
                entry[key] = value();
            }
            (own, if grouped { json!({ "hooks": [entry] }) } else { entry })
        };
        self.events().into_iter().map(entry).collect()
    }

    /// Every hook entry in the JSON of a file that this agent loads.
    pub fn registered(self, settings: &Value) -> Vec<Registered> {
        let mut found = Vec::new();
        for (event, list) in settings["hooks"].as_object().into_iter().flatten() {
            let escaped = event.replace('~', "~0").replace('/', "~1");
            for (index, item) in list.as_array().into_iter().flatten().enumerate().filter(|(_, it)| it.is_object()) {
                let pointer = format!("/hooks/{escaped}/{index}");
                match item["hooks"].as_array() {
                    Some(entries) => {
                        found.extend(entries.iter().enumerate().map(|(index, entry)| {
                            self.describe(event, item, entry, format!("{pointer}/hooks/{index}"))
                        }))
                    }
                    None => found.push(self.describe(event, item, item, pointer)),
                }
            }
        }
        found
    }

    fn describe(self, event: &str, group: &Value, entry: &Value, pointer: String) -> Registered {
        let Setup { timeout: (key, unit, default), fail_closed, .. } = *self.setup();
        let timeout = entry[key].as_f64().or(entry["timeout"].as_f64());
        let command = command_line(entry);
        let is_awaited = entry["async"] != true && entry["asyncRewake"] != true;
        Registered {
            event: self.event_name(event).into(),
            matcher: group["matcher"].as_str().map(String::from),
            timeout: timeout
                .and_then(|it| Duration::try_from_secs_f64(it * unit.as_secs_f64()).ok())
                .unwrap_or(default),
            fails_closed: fail_closed.map(|(key, value)| entry[key] == value() && is_awaited),
            sees_all: group["matcher"].as_str().is_none_or(|matcher| matches!(matcher, "" | "*" | ".*"))
                && entry["if"].is_null()
                && is_awaited,
            is_ours: is_ours(&command),
            is_native: arguments_of("run", &command).is_none(),
            command,
            pointer,
        }
    }
}

/// What an entry runs, as a shell line.
pub fn command_line(entry: &Value) -> String {
    let program = ["bash", "command", "exec"].iter().find_map(|key| entry[key].as_str()).unwrap_or_default();
    let Some(arguments) = entry["args"].as_array() else { return program.into() };
    shlex::try_join([program].into_iter().chain(arguments.iter().filter_map(Value::as_str))).unwrap_or_default()
}

/// This binary's path, quoted for the shell.
pub fn program() -> Result<String> {
    let path = installed_path()?;
    Ok(shlex::try_quote(path.to_str().context("hookcell's own path is not UTF-8; move it")?)?.into())
}

/// Whether a command runs the configured hooks, from this binary or an earlier one. One that names its own plugins
/// is the user's.
pub fn is_ours(command: &str) -> bool {
    let is_our_flag =
        |pair: &[String]| matches!(pair, [flag, _] if ["--event", "--agent", "--scope"].contains(&flag.as_str()));
    arguments_of("run", command).is_some_and(|arguments| arguments.chunks(2).all(is_our_flag))
}

/// What follows `hookcell SUBCOMMAND` in a shell line that runs that and nothing else.
pub fn arguments_of(subcommand: &str, command: &str) -> Option<Vec<String>> {
    let words = shlex::split(command).filter(|_| is_one_command(command))?;
    let [program, given, arguments @ ..] = &words[..] else { return None };
    let is_hookcell =
        || Path::new(program).ends_with("hookcell") || installed_path().is_ok_and(|ours| ours == *program);
    (given == subcommand && is_hookcell()).then(|| arguments.to_vec())
}

/// Whether a shell would run no other command for this line. It may still fill in variables.
fn is_one_command(line: &str) -> bool {
    let (mut characters, mut quote) = (line.trim_end().chars().peekable(), None);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = characters.next(),
            (_, '`') => return false,
            (_, '$') if matches!(characters.peek(), Some('(' | '\'')) => return false,
            (None, '\'' | '"') => quote = Some(character),
            (None, ';' | '&' | '|' | '(' | '\n') => return false,
            _ => {}
        }
    }
    true
}

/// Whether a shell line starts this binary, by its path or as plain `hookcell`, and not another file of that name.
pub fn starts_this_program(line: &str) -> bool {
    let program = shlex::Shlex::new(line).next().unwrap_or_default();
    program == "hookcell" || program.starts_with('/') && is_this_program(program.as_ref())
}

/// Whether `program` is, or leads to, the file that this process was started from.
pub fn is_this_program(program: &Path) -> bool {
    installed_path().is_ok_and(|ours| ours == program || files::real_path(&ours) == files::real_path(program))
}
