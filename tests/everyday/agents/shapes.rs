//! A payload of a shape that is not known never passes quietly, and a harmless variation does not block.

use serde_json::json;

use super::*;
use crate::harness::events::{self, pre_tool_use};

#[test]
fn a_known_tool_without_its_subject_is_blocked() {
    let world = World::new();
    for (tool, input, key) in [
        ("Bash", json!({ "cmd": "git reset --hard" }), "`command`"),
        ("Bash", json!({ "command": ["git", "reset", "--hard"] }), "`command`"),
        ("Bash", json!("git reset --hard"), "`command`"),
        ("Write", json!({ "target": ".env", "content": "" }), "`file_path`"),
        ("Read", json!({ "file_path": null }), "`file_path`"),
        ("", json!({}), "`tool_name`"),
    ] {
        world.run(&pre_tool_use(tool, input)).assert_blocked(key);
    }
    for (agent, tool) in [
        ("codex", "Bash"),
        ("codex", "view_image"),
        ("gemini", "run_shell_command"),
        ("gemini", "write_file"),
        ("gemini", "read_many_files"),
        ("copilot", "Edit"),
        ("cursor", "Read"),
        ("cursor", "Delete"),
    ] {
        assert_denied(agent, &world.run(&call(agent, tool, json!({ "renamed": ".env" }))), "cannot be judged");
    }
}

#[test]
fn new_keys_and_new_tools_of_a_known_agent_pass() {
    let world = World::new();
    world.run(&pre_tool_use("Bash", json!({ "command": "", "novel": [1] }))).assert_pass();
    world.run(&pre_tool_use("Monitor", json!({ "ws": { "url": "ws://localhost" } }))).assert_pass();
    let mut novel = pre_tool_use("Novel", json!({ "command": "view", "path": "a" }));
    world.run(&novel).assert_pass();
    novel.as_object_mut().unwrap().remove("prompt_id");
    world.run(&novel).assert_pass();
    let novel = call("copilot", "show_file", json!({ "path": "a" }));
    assert_passed("copilot", &world.run_with(&["--agent", "copilot"], &novel));
    let mut through_claudes_entry = world.hookcell_command(&["run"]);
    through_claudes_entry.env("COPILOT_PROJECT_DIR", &world.project);
    assert_passed("copilot", &crate::harness::feed(&mut through_claudes_entry, &world.payload(&novel)));
    assert_passed("copilot", &world.run(&call("copilot", "grep", json!({ "pattern": "a", "paths": [] }))));
}

#[test]
fn an_unknown_agent_may_not_run_a_command_or_touch_a_file_unjudged() {
    let world = World::new();
    for common in [json!({}), json!({ "timestamp": 1 }), json!({ "permission_mode": "default" })] {
        let run = |tool: &str, input| {
            let sent = json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
            world.run(&with(sent, common.clone()))
        };
        run("execute_bash", json!({ "command": "ls" })).assert_blocked("knows neither the agent");
        run("fs_write", json!({ "path": ".env" })).assert_blocked("`fs_write`");
        run("think", json!({ "thought": "hm" })).assert_pass();
        run("mcp__db__run", json!({ "command": "select 1" })).assert_pass();
    }
}

#[test]
fn an_unknown_name_for_a_guarded_event_is_judged_as_its_entry_says() {
    let sent = with(events::bash("git reset --hard"), json!({ "hook_event_name": "pre_tool_use" }));
    World::new().run_with(&["--event", "PreToolUse"], &sent).assert_blocked("[command-guard]");
}

#[test]
fn a_credential_is_masked_under_any_key_of_an_output() {
    let world = World::new();
    world.add_builtin("redact", "");
    let secret = "PASSWORD=sunshine";
    for (agent, result) in [
        ("copilot", json!({ "tool_result": { "renamed": secret } })),
        ("copilot", json!({ "renamed": secret })),
        ("codex", json!({ "tool_response": { "output": "fine", "log": secret } })),
        ("codex", json!({ "tool_response": { "content": [{ "type": "text", "text": "fine", "more": [secret] }] } })),
        ("gemini", json!({ "tool_response": { "text": "fine", "password": "sunshine" } })),
    ] {
        let reply = world.run(&with(shell(agent, "ls"), payload(agent, "PostToolUse", result)));
        assert!(reply.stdout.contains("[redacted]") && !reply.stdout.contains("sunshine"), "{agent}: {reply:?}");
    }
}
