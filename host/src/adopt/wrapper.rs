//! An entry's members, changed so that its command runs under `hookcell confine`.

use anyhow::{Context, Result};
use serde_json::Value;

use super::prefix::quoted;
use crate::agent::{self, Agent};
use crate::hook::Name;
use crate::platform::installed_path;

/// The members of `entry` that change, with their new values.
pub fn wrapped_members(agent: Agent, name: &Name, entry: &Value) -> Result<Vec<(&'static str, Value)>> {
    let flags = ["confine", "--agent", agent.name(), "--name", name, "--"];
    let program_key = if entry["exec"].is_string() { "exec" } else { "command" };
    if let Some(arguments) = entry["args"].as_array().filter(|_| agent.passes_arguments(program_key)) {
        let ours = installed_path()?.to_str().context("hookcell's own path is not UTF-8; move it")?.into();
        let words = flags.map(Value::from).into_iter().chain([entry[program_key].clone()]).chain(arguments.clone());
        return Ok(vec![(program_key, ours), ("args", words.collect())]);
    }
    let start = format!("{} {} {} -c", agent::program()?, flags.join(" "), agent.shell());
    // Gemini CLI fills in these variables as text, which would end the quotes. The shell gets them too.
    let line = |command: &str| {
        let command = quoted(command).replace("$GEMINI_", "$''GEMINI_").replace("$CLAUDE_", "$''CLAUDE_");
        format!("{start} {command}").into()
    };
    Ok(["bash", "command"].into_iter().filter_map(|key| Some((key, line(entry[key].as_str()?)))).collect())
}

/// The hook's name, if `command` does nothing but confine it.
pub fn name_in(command: &str) -> Option<Option<String>> {
    let arguments = agent::arguments_of("confine", command)?;
    let flags = arguments.split(|word| word == "--").next().unwrap_or_default();
    Some(flags.windows(2).find(|pair| pair[0] == "--name").map(|pair| pair[1].clone()))
}
