//! Refuses listed tools unless the user's role is a listed one.

use hookcell_sdk::{Event, Result, Verdict, env};
use hookcell_tools::{BUILT_IN, Likeness, names_for};
use serde::Deserialize;

hookcell_sdk::hook!(check);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Globs for the names of tools or MCP servers.
    tools: Vec<String>,
    /// The roles that may use them.
    roles: Vec<String>,
    /// The user's role. Without it, the role is in `variable`.
    role: Option<String>,
    variable: String,
}

impl Default for Config {
    fn default() -> Self {
        let tools = ["Bash", "Write", "Edit", "NotebookEdit"].map(String::from).into();
        Self { tools, roles: vec!["admin".into()], role: None, variable: "USER_ROLE".into() }
    }
}

fn check(event: &Event) -> Result<Verdict> {
    let Config { tools, roles, role, variable } = event.config()?;
    if let Some(cause) = tools.iter().find_map(|listed| mistake_in(listed)) {
        return Err(event.config_error(&cause));
    }
    let Some(tool) = event.tool_name() else { return Ok(Verdict::pass()) };
    if !tools.iter().any(|listed| covers(listed, &tool)) {
        return Ok(Verdict::pass());
    }
    let role = if role.is_some() { role } else { env::get(&variable)? };
    let actual = match role.as_deref().map(str::trim).filter(|role| !role.is_empty()) {
        Some(role) if roles.iter().any(|listed| listed == role) => return Ok(Verdict::pass()),
        Some(role) => format!("The user's role is {role}"),
        None => format!("The user has no role, as {variable} is not set"),
    };
    Ok(Verdict::deny(format!("{tool} is only for these roles: {}. {actual}.", roles.join(", "))))
}

fn covers(listed: &str, tool: &str) -> bool {
    let servers = tool.match_indices("__").map(|(end, _)| &tool[..end]);
    // A gate on Bash would be no gate if other tools could run a shell.
    names_for(tool, Likeness::SameAction).chain(servers).any(|name| hookcell_glob::matches(listed, name))
}

/// Why an entry of `tools` would gate nothing.
fn mistake_in(listed: &str) -> Option<String> {
    let is_other_syntax = listed.is_empty() || listed.contains(|char| " ,|(){}\\$+".contains(char));
    if is_other_syntax || listed.starts_with(['^', '!']) || listed.contains(".*") {
        return Some(format!("`{listed}` in `tools` is not one name or glob, such as `Bash` or `mcp__*__delete*`"));
    }
    let meant = BUILT_IN.into_iter().find(|tool| *tool != listed && tool.eq_ignore_ascii_case(listed))?;
    Some(format!("there is no tool `{listed}`; did you mean `{meant}`?"))
}
