//! An entry's members, changed so that its command runs under `hookcell confine`.

use anyhow::Result;
use serde_json::Value;

use super::identity::Owner;
use super::prefix::quoted;
use crate::agent::{self, Agent};
use crate::model::Name;
use crate::store::Program;

/// The members of `entry` that change, with their new values.
pub fn wrapped_members(
    program: &Program,
    agent: Agent,
    name: &Name,
    event: &str,
    entry: &Value,
) -> Result<Vec<(&'static str, Value)>> {
    // Most of Copilot's payloads do not name their event.
    let flags = ["confine", "--agent", agent.name(), "--event", event, "--name", name, "--"];
    let program_key = if entry["exec"].is_string() { "exec" } else { "command" };
    if let Some(arguments) = entry["args"].as_array()
        && agent.profile().exec_key == Some(program_key)
    {
        // No shell starts this form, so nothing would fill in a `~`.
        let ours = program.path_as_text()?.into();
        let words = flags.map(Value::from).into_iter().chain([entry[program_key].clone()]).chain(arguments.clone());
        return Ok(vec![(program_key, ours), ("args", words.collect())]);
    }
    let start = format!("{} {} {} -c", agent::program_word(program)?, shlex::try_join(flags)?, agent.profile().shell);
    // Gemini CLI fills in these variables as text, which would end the quotes. The shell gets them too.
    let line = |command: &str| {
        let command = quoted(command).replace("$GEMINI_", "$''GEMINI_").replace("$CLAUDE_", "$''CLAUDE_");
        format!("{start} {command}").into()
    };
    Ok(["bash", "command"].into_iter().filter_map(|key| Some((key, line(entry[key].as_str()?)))).collect())
}

/// A shell line that does nothing but call `hookcell confine`.
pub struct Wrapping {
    name: Option<Name>,
    /// The command that it confines.
    inner: String,
    has_grants: bool,
    is_this_program: bool,
}

impl Wrapping {
    pub fn of(line: &str) -> Option<Self> {
        let arguments = agent::arguments_of("confine", line)?;
        let (flags, command) = match arguments.iter().position(|word| word == "--") {
            Some(dashes) => (&arguments[..dashes], &arguments[dashes + 1..]),
            // Without `--`, any word may be a flag or a part of the command.
            None => (&arguments[..], &arguments[..]),
        };
        let flags: Vec<_> = flags.iter().flat_map(|word| word.splitn(2, '=')).collect();
        Some(Self {
            name: flags.windows(2).find(|pair| pair[0] == "--name").map(|pair| Name::from_lossy(pair[1])),
            inner: shlex::try_join(command.iter().map(String::as_str)).ok()?,
            has_grants: flags.contains(&"--grant"),
            is_this_program: agent::starts_this_program(line),
        })
    }

    /// The name that the hook runs under, unless the line takes more than `owner` may have.
    pub fn rightful_name(&self, owner: &Owner) -> Option<Name> {
        let name = self.name.clone().unwrap_or_else(|| Owner::User.name_for(&self.inner));
        if *owner == Owner::User {
            return Some(name);
        }
        let name = owner.complete(name);
        (self.is_this_program && !self.has_grants && owner.rename(&name) == name).then_some(name)
    }
}
