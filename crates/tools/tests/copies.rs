//! Files that cannot call this crate list the same tools as its table.

use std::fs;
use std::path::Path;

use hookcell_tools::{Likeness, names_for, tools_for};

/// The quoted strings on the line of a file that starts with `start`.
fn quoted_on_line(file: &str, start: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)).unwrap();
    let line = text.lines().find(|line| line.starts_with(start)).expect(file);
    line.split('"').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn each_sdk_knows_the_same_shell_tools() {
    let shells: Vec<_> = tools_for("Bash", Likeness::SameAction).collect();
    assert_eq!(quoted_on_line("guest-sdk/python/hookcell/event.py", "_SHELL_TOOLS ="), shells);
    assert_eq!(quoted_on_line("guest-sdk/typescript/sdk/event.ts", "const SHELL_TOOLS ="), shells);
}

/// PowerShell is left out, since the guards read only bash.
#[test]
fn each_guard_is_called_for_every_editor_and_every_bash() {
    for guard in ["command-guard", "secret-guard"] {
        let matcher = quoted_on_line(&format!("plugins/{guard}/plugin.toml"), "matcher =").remove(0);
        for tool in tools_for("Edit", Likeness::SamePermission).chain(tools_for("Bash", Likeness::SameTool)) {
            let is_matched = names_for(tool, Likeness::SameTool).any(|name| matcher.split('|').any(|it| it == name));
            assert!(is_matched, "{guard} misses {tool}");
        }
    }
}
