//! Native hooks moved into the sandbox, rebuilt and put back.

use serde_json::{Value, json};

use crate::harness::events::bash;
use crate::harness::{World, assert_contains, feed};

const USER: &str = "~/.claude/settings.json";
const PROJECT: &str = ".claude/settings.json";
const REFUSER: &str = "import { readFileSync } from 'node:fs';
const { command } = JSON.parse(readFileSync(0, 'utf8')).tool_input;
if (command.includes(process.argv[2])) { console.error(`${process.env.WHO} refuses`); process.exit(2); }";

fn settings(world: &World, path: &str, entries: Value) -> String {
    let settings = json!({ "model": "x", "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": entries }] } });
    let text = format!("{settings:#}\n");
    world.write(path, &text);
    text
}

#[test]
fn a_users_inline_shell_is_adopted_and_uninstall_puts_it_back() {
    let world = World::new();
    let line = "touch ~/.claude/ran/mark; jq -r .tool_input.command | grep -q deploy && { echo not today >&2; exit 2; }; exit 0";
    let entry = json!({ "type": "command", "command": line });
    let before = settings(&world, USER, json!([entry, { "type": "prompt", "prompt": "Is it wise?" }]));
    world.author(&["adopt"]).assert_error("--yes");
    assert_eq!(world.read(USER), before);

    assert_contains(&world.author(&["adopt", "--yes"]).assert_success().stdout, "type `prompt`");
    assert!(!world.path("~/.claude/ran").exists());
    assert!(!world.read(USER).contains("deploy") && world.read(USER).contains("Is it wise?"));
    world.run(&bash("deploy")).assert_blocked("not today");
    world.run(&bash("ls")).assert_pass();
    assert!(world.path("~/.claude/ran/mark").exists());

    // The user goes on editing the file, so it cannot simply be given back.
    world.write(USER, world.read(USER).replace(r#""model": "x""#, r#""model": "y""#));
    world.hookcell(&["uninstall"]).assert_success();
    let after: Value = serde_json::from_str(&world.read(USER)).unwrap();
    assert_eq!(after["model"], "y");
    assert_eq!(after["hooks"].as_object().unwrap().len(), 1);
    assert_eq!(after["hooks"]["PreToolUse"][1], json!({ "matcher": "Bash", "hooks": [entry] }));
    world.run(&bash("deploy")).assert_pass();
}

#[test]
fn a_projects_wrapped_script_stays_in_its_project_is_rebuilt_and_is_undone() {
    let world = World::new();
    world.write(".claude/hooks/refuse.mjs", REFUSER);
    world.write(
        ".claude/hooks/wrap.sh",
        "#!/bin/bash\nset -e\ncd \"$(dirname \"$0\")\"\ncat | npx tsx refuse.mjs \"$@\"\n",
    );
    let command = r#"WHO=Ada "$CLAUDE_PROJECT_DIR"/.claude/hooks/wrap.sh publish"#;
    let entry =
        json!({ "type": "command", "command": command, "if": "Bash(npm *)", "timeout": 7, "onFailure": "block" });
    let before = settings(&world, PROJECT, json!([entry]));
    world.author(&["adopt", "--yes"]).assert_success();

    let config: toml::Table = world.read("hookcell.toml").parse().unwrap();
    let mut hook = json!(config["hooks"]["refuse"]);
    hook.as_object_mut().unwrap().retain(|key, _| key != "plugin" && key != "sha256");
    let expected = json!({
        "events": ["PreToolUse"], "matcher": "Bash", "if": "Bash(npm *)", "on-error": "block",
        "args": ["publish"], "vars": { "WHO": "Ada" }, "limits": { "time": "7s" },
    });
    assert_eq!(hook, expected);
    assert!(!world.path(USER).exists() && !world.read(PROJECT).contains("hookcell"));
    assert_contains(&world.read(".claude/settings.local.json"), "run --event PreToolUse");
    world.run(&bash("npm publish")).assert_blocked("Ada refuses");
    world.run(&bash("cargo publish")).assert_pass();
    world.write("~/other/.git/HEAD", "");
    let mut elsewhere = world.hookcell_command(&["run"]);
    feed(elsewhere.env("CLAUDE_PROJECT_DIR", world.path("~/other")), &world.payload(&bash("npm publish")))
        .assert_pass();
    assert_contains(&world.author(&["adopt"]).assert_success().stdout, "Nothing to adopt");

    // As if it had been killed before its last step.
    let adopted = world.read("hookcell.toml");
    world.write(PROJECT, &before);
    world.author(&["adopt", "--yes"]).assert_success();
    assert!(world.read("hookcell.toml").matches("plugin =").count() == adopted.matches("plugin =").count());
    assert!(!world.read(PROJECT).contains("wrap.sh"));

    world.write(".claude/hooks/refuse.mjs", REFUSER.replace("refuses", "objects"));
    world.run(&bash("npm test")).assert_notice("refuse.mjs has changed").assert_notice("`hookcell adopt`");
    world.author(&["adopt", "--yes"]).assert_success();
    world.run(&bash("npm test")).assert_pass();
    world.run(&bash("npm publish")).assert_blocked("Ada objects");

    world.hookcell(&["adopt", "--undo"]).assert_success();
    assert_eq!(serde_json::from_str::<Value>(&world.read(PROJECT)).unwrap(), before.parse::<Value>().unwrap());
    assert!(!world.path("hookcell.toml").exists() && !world.path(".claude/settings.local.json").exists());
    world.run(&bash("npm publish")).assert_pass();
}
