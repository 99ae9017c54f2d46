//! Refuses listed tools unless the user's role is a listed one.

use hookcell_sdk::{Event, Result, Verdict, env};
use hookcell_tools::{Likeness, rule_covers};
use serde::Deserialize;

hookcell_sdk::hook!(check);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Names, or their start and a `*`.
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
    let Some(tool) = event.tool_name() else { return Ok(Verdict::pass()) };
    // A gate on Bash would be no gate if other tools could run a shell.
    if !tools.iter().any(|listed| rule_covers(listed, &tool, Likeness::SameAction)) {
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
