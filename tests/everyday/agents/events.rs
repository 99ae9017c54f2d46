//! Plugins see Claude Code's shape, whichever agent called.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::*;
use crate::harness::guests::probe;
use crate::harness::{events, feed};

#[test]
fn each_agent_is_told_by_its_payload_whatever_the_model_puts_in_it() {
    let world = World::new();
    let decoys = json!({ "command": "ls", "cursor_version": "1", "turn_id": "t", "timestamp": 1, "prompt_id": "p" });
    for agent in OTHERS {
        let others = ["SessionStart", "UserPromptSubmit", "Stop"].map(|name| (name, payload(agent, name, json!({}))));
        for (name, sent) in others.into_iter().chain([("PreToolUse", call(agent, "mcp__any__tool", decoys.clone()))]) {
            let event = &seen(&world, &sent)[0];
            let facts = ["agent", "hook_event_name", "session_id", "cwd"].map(|key| event[key].clone());
            assert_eq!(facts, [agent, name, "s", "$PROJECT"]);
        }
    }
    for mut sent in events::all().into_iter().chain([events::pre_tool_use("mcp__any__tool", decoys)]) {
        for _ in 0..2 {
            let mut caller = hookcell::agent::Caller::default();
            assert_eq!(caller.read(sent.to_string().into()).unwrap()[0].agent(), "claude", "{sent}");
            sent.as_object_mut().unwrap().remove("prompt_id");
        }
    }
}

#[test]
fn tools_get_claude_codes_names_and_keys() {
    let world = World::new();
    let file = "$PROJECT/a";
    for (sent, expected) in [
        (call("codex", "view_image", json!({ "path": "a" })), json!([["Read", { "file_path": file }]])),
        (
            call("gemini", "replace", json!({ "file_path": "x/../a", "new_string": "n", "allow_multiple": true })),
            json!([["Edit", { "file_path": file, "new_string": "n", "replace_all": true }]]),
        ),
        (
            call("gemini", "web_fetch", json!({ "prompt": "see https://a.test/x" })),
            json!([["WebFetch", { "prompt": "see https://a.test/x", "url": "https://a.test/x" }]]),
        ),
        (
            with(
                call("gemini", "mcp_a_b_c", json!({})),
                json!({ "mcp_context": { "server_name": "a_b", "tool_name": "c" } }),
            ),
            json!([["mcp__a_b__c", {}]]),
        ),
        (
            call("copilot", "Write", json!({ "path": "a", "file_path": "decoy", "file_text": "t" })),
            json!([["Write", { "file_path": file, "content": "t" }]]),
        ),
        (
            call("copilot", "Edit", json!({ "path": "a", "old_str": "o", "new_str": "n" })),
            json!([["Edit", { "file_path": file, "old_string": "o", "new_string": "n" }]]),
        ),
        (
            call("copilot", "Grep", json!({ "paths": ["a", "b"] })),
            json!([["Grep", { "path": "a" }], ["Grep", { "path": "b" }]]),
        ),
        (call("copilot", "my-notes-add_note", json!({})), json!([["mcp__my-notes__add_note", {}]])),
        (payload("cursor", "beforeShellExecution", json!({ "command": "ls" })), json!([["Bash", { "command": "ls" }]])),
    ] {
        assert_eq!(calls_seen(&world, &sent), expected);
    }
    let elsewhere = call("gemini", "run_shell_command", json!({ "command": "ls", "dir_path": "sub" }));
    assert_eq!(seen(&world, &elsewhere)[0]["cwd"], "$PROJECT/sub");
    for agent in OTHERS {
        assert_eq!(seen(&world, &after_shell(agent, "out"))[0]["tool_response"]["stdout"], "out");
    }
}

#[test]
fn the_default_guards_see_every_way_to_read_a_secret() {
    let world = World::new();
    for (agent, tool, input) in [
        ("codex", "view_image", json!({ "path": ".env" })),
        ("gemini", "read_file", json!({ "file_path": ".env" })),
        ("gemini", "read_file", json!({ "file_path": "@%2Eenv" })),
        ("gemini", "read_many_files", json!({ "include": ["a", ".env"] })),
        ("gemini", "read_many_files", json!({ "include": ["*.md", "**/.env"] })),
        ("gemini", "grep_search", json!({ "pattern": "=", "include_pattern": ".env" })),
        ("copilot", "Read", json!({ "path": ".env" })),
        ("copilot", "Grep", json!({ "pattern": "=", "output_mode": "content", "paths": ["a", ".env"] })),
        ("cursor", "Read", json!({ "file_path": "/home/dev/project/.env" })),
        ("cursor", "Read", json!({ "path": ".env" })),
    ] {
        assert_denied(agent, &world.run(&call(agent, tool, input)), "[secret-guard]");
    }
}

#[test]
fn gemini_may_not_edit_a_file_that_it_would_have_to_guess() {
    let world = World::new();
    world.write(".gemini/settings.json", "{}");
    let edit = call("gemini", "replace", json!({ "file_path": "settings.json", "old_string": "{}", "new_string": "" }));
    assert_denied("gemini", &world.run(&edit), "give its whole path");
    world.write("settings.json", "{}");
    assert_passed("gemini", &world.run(&edit));
}

#[test]
fn deep_input_is_judged_and_passed_on() {
    let world = World::new();
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    for agent in OTHERS {
        let sent = String::from_utf8(world.payload(&shell(agent, "git reset --hard"))).unwrap();
        let sent = sent.replace(r#""command""#, &format!(r#""deep":{deep},"command""#));
        assert_denied(agent, &feed(&mut world.hookcell_command(&["run"]), sent.as_bytes()), "[command-guard]");
    }
}

#[test]
fn codex_keeps_its_project_when_a_command_runs_elsewhere() {
    let world = World::new();
    let elsewhere = with(shell("codex", "ls"), json!({ "cwd": "/" }));
    let told = world.probe("config.acts = [['facts']]", &elsewhere).message();
    assert_contains(&told, &world.expand("probe $PROJECT $HOME codex"));
}

#[test]
fn a_background_hook_gets_each_file_and_the_agents_name() {
    let world = World::new();
    let acts = "config.acts = [['field', 'tool_input', 'file_path'], ['facts']]";
    world.configure(&probe("later", &format!("background = true\nevents = ['PreToolUse']\n{acts}")));
    let patch = "*** Begin Patch\n*** Add File: one\n+1\n*** Add File: two\n+2\n*** End Patch";
    assert_passed("codex", &world.run(&call("codex", "apply_patch", json!({ "command": patch }))));
    let (mut told, give_up) = (String::new(), Instant::now() + Duration::from_secs(120));
    while !told.contains("/two") && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(50));
        told += &world.run(&payload("codex", "Stop", Value::Object(Default::default()))).message();
    }
    for part in ["/one", "/two", " codex"] {
        assert_contains(&told, part);
    }
}
