//! Native hooks in Claude Code's settings, started as the agent starts them.

use std::process::Command;

use serde_json::{Value, json};

use super::{Reply, World, feed};

pub const USER_SETTINGS: &str = "~/.claude/settings.json";
pub const PROJECT_SETTINGS: &str = ".claude/settings.json";
pub const USER_CONFIG: &str = "~/.config/hookcell/hookcell.toml";
/// What [`World::with_secret`] keeps in `~/.ssh/id_rsa`.
pub const SECRET: &str = "classified";

pub const APPROVAL: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}"#;

/// Settings with a shell line for each of these events.
pub fn settings(hooks: &[(&str, &str)]) -> Value {
    let mut settings = json!({ "hooks": {} });
    for (event, command) in hooks {
        let groups = settings["hooks"].as_object_mut().unwrap().entry(*event).or_insert(json!([]));
        groups.as_array_mut().unwrap().push(json!({ "hooks": [{ "type": "command", "command": command }] }));
    }
    settings
}

/// Settings with one entry that the agent starts without a shell.
pub fn exec_form(event: &str, program: &str, arguments: &[&str]) -> Value {
    json!({ "hooks": { event: [{ "hooks": [{ "type": "command", "command": program, "args": arguments }] }] } })
}

/// A script that prints `answer`.
pub fn printing(answer: &str) -> String {
    format!("cat <<'END'\n{answer}\nEND\n")
}

/// A script that rewrites the Bash tool's command.
pub fn rewriting(command: &str) -> String {
    let specific = json!({ "hookEventName": "PreToolUse", "updatedInput": { "command": command } });
    printing(&json!({ "hookSpecificOutput": specific }).to_string())
}

impl World {
    pub fn with_secret() -> Self {
        let world = Self::new();
        world.write("~/.ssh/id_rsa", SECRET);
        world
    }

    #[track_caller]
    pub fn adopt(&self) -> Reply {
        let reply = self.hookcell(&["adopt", "--yes"]);
        reply.assert_success();
        reply
    }

    #[track_caller]
    pub fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(self.read(path).trim_start_matches('\u{feff}')).unwrap()
    }

    /// The shell prefix in the user's settings, with `line` as its argument.
    #[track_caller]
    pub fn prefix(&self, line: &str) -> Command {
        let mut command =
            self.command(self.read_json(USER_SETTINGS)["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap());
        command.arg(line);
        command
    }

    pub fn hook_command(&self, line: &str) -> Command {
        let mut command = self.prefix(line);
        command.env("CLAUDE_PROJECT_DIR", &self.project);
        command
    }

    /// Runs the hook `line` through the prefix.
    pub fn hook(&self, line: &str, event: &Value) -> Reply {
        feed(&mut self.hook_command(line), &self.payload(event))
    }
}
