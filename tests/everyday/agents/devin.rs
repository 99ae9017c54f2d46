//! Devin CLI, which calls Claude Code's entries with tools of its own.

use serde_json::{Value, json};

use super::*;
use crate::harness::feed;

fn call(tool: &str, input: Value) -> Value {
    json!({ "hook_event_name": "PreToolUse", "session_id": "s", "prompt_id": "p", "tool_name": tool, "tool_input": input })
}

#[test]
fn the_default_guards_see_each_of_its_tools() {
    let world = World::new();
    world.run(&call("exec", json!({ "command": "ls", "shell_id": "main" }))).assert_pass();
    for (tool, input) in [
        ("exec", json!({ "command": "git reset --hard" })),
        ("read", json!({ "file_path": ".env" })),
        ("grep", json!({ "pattern": "=", "path": ".env" })),
        ("write", json!({ "file_path": ".devin/hooks.v1.json", "content": "{}" })),
        ("edit", json!({ "file_path": ".devin/config.json", "old_string": "a", "new_string": "b" })),
    ] {
        let reply = world.run(&call(tool, input));
        assert_eq!(reply.assert_blocked("-guard]").json()["decision"], "block");
    }
    world.probe("config.ask = 'Sure?'", &call("exec", json!({ "command": "ls" }))).assert_blocked("Sure?");
}

#[test]
fn a_command_is_judged_in_its_folder() {
    let event = &seen(&World::new(), &call("exec", json!({ "command": "ls", "workdir": "sub" })))[0];
    assert_eq!([&event["agent"], &event["cwd"]], ["devin", "$PROJECT/sub"]);
}

#[test]
fn the_hooks_run_once_with_its_own_entries_and_claude_codes() {
    let world = World::new();
    world.hookcell(&["install"]).assert_success();
    let exit_code = |file| {
        let line = world.read_json(file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
        let sent = world.payload(&call("exec", json!({ "command": "git reset --hard" })));
        feed(world.command("sh").args(["-c", line.as_str().unwrap()]), &sent).code
    };
    assert_eq!(exit_code("~/.claude/settings.json"), 2);
    world.hookcell(&["install", "--agent", "devin"]).assert_success();
    assert_eq!(["~/.claude/settings.json", "~/.config/devin/config.json"].map(exit_code), [0, 2]);
}

#[test]
fn a_transcript_does_not_make_it_claude_code() {
    let sent = with(call("exec", json!({ "command": "git reset --hard" })), json!({ "transcript_path": "/a" }));
    World::new().run(&sent).assert_blocked("[command-guard]");
    World::new().run(&with(sent, json!({ "tool_name": "novel_shell" }))).assert_blocked("knows neither the agent");
}
