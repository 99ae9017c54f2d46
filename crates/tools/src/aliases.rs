//! The table of aliases. `tests/copies.rs` holds the Python and TypeScript SDKs and the guards' matchers to it.

use std::iter;

/// The built-in tools whose names are checked for slips in a matcher or an `if`.
pub const BUILT_IN: [&str; 11] =
    ["Bash", "Monitor", "PowerShell", "Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "WebFetch", "Agent"];

/// How close a tool is to the name that stands for it, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Claude Code's matchers take the name for the tool. Matchers go this far.
    SameTool,
    /// The tool does the same kind of thing. The SDKs and the bundled plugins go this far.
    SameAction,
    /// A permission rule for the name reaches the tool. `if` goes this far.
    SamePermission,
}

struct Alias {
    name: &'static str,
    tool: &'static str,
    likeness: Likeness,
}

static ALIASES: [Alias; 8] = [
    Alias { name: "Bash", tool: "Monitor", likeness: Likeness::SameTool },
    Alias { name: "Bash", tool: "PowerShell", likeness: Likeness::SameAction },
    Alias { name: "Edit", tool: "MultiEdit", likeness: Likeness::SameAction },
    Alias { name: "Edit", tool: "NotebookEdit", likeness: Likeness::SameAction },
    Alias { name: "Edit", tool: "Write", likeness: Likeness::SamePermission },
    Alias { name: "Read", tool: "Glob", likeness: Likeness::SamePermission },
    Alias { name: "Read", tool: "Grep", likeness: Likeness::SamePermission },
    Alias { name: "Task", tool: "Agent", likeness: Likeness::SameTool },
];

/// The tool's own name, and then each name that stands for it and is no further from it than `within`.
pub fn names_for(tool: &str, within: Likeness) -> impl Iterator<Item = &str> {
    let aliases = ALIASES.iter().filter(move |alias| alias.tool == tool && alias.likeness <= within);
    iter::once(tool).chain(aliases.map(|alias| alias.name))
}

/// Whether `name` is one of [`names_for`] the tool.
pub fn stands_for(name: &str, tool: &str, within: Likeness) -> bool {
    name == tool || ALIASES.iter().any(|alias| alias.likeness <= within && alias.name == name && alias.tool == tool)
}

/// Whether a tool as a rule writes it covers `tool`. A rule may give a name, an MCP server such as `mcp__db`, or the
/// start of a name and a `*`.
pub fn rule_covers(written: &str, tool: &str, within: Likeness) -> bool {
    if let Some(start) = written.strip_suffix('*') {
        return tool.starts_with(start);
    }
    stands_for(written, tool, within) || tool.strip_prefix(written).is_some_and(|rest| rest.starts_with("__"))
}

/// Whether the table has this name, on either side.
pub fn is_in_table(name: &str) -> bool {
    ALIASES.iter().any(|alias| alias.name == name || alias.tool == name)
}

/// The name itself, and then each tool that it stands for.
pub fn tools_for(name: &str, within: Likeness) -> impl Iterator<Item = &str> {
    let aliases = ALIASES.iter().filter(move |alias| alias.name == name && alias.likeness <= within);
    iter::once(name).chain(aliases.map(|alias| alias.tool))
}

/// Whether the tool runs its input's `command` in a shell.
pub fn is_shell(tool: &str) -> bool {
    stands_for("Bash", tool, Likeness::SameAction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stands_for_more_tools_the_looser_the_likeness() {
        let tools = |name, within| BUILT_IN.into_iter().filter(move |tool| stands_for(name, tool, within));
        assert!(tools("Bash", Likeness::SameTool).eq(["Bash", "Monitor"]));
        assert!(tools("Bash", Likeness::SameAction).eq(["Bash", "Monitor", "PowerShell"]));
        assert!(tools("Edit", Likeness::SameTool).eq(["Edit"]));
        assert!(tools("Edit", Likeness::SamePermission).eq(["Write", "Edit", "NotebookEdit"]));
        assert!(names_for("Agent", Likeness::SameTool).eq(["Agent", "Task"]));
        assert!(names_for("PowerShell", Likeness::SameTool).eq(["PowerShell"]));
    }
}
