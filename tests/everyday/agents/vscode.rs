//! VS Code's agent, which calls the entries that are written for Copilot CLI and for Claude Code.

use serde_json::{Value, json};

use super::*;
use crate::harness::feed;

fn event(name: &str, fields: Value) -> Value {
    let common = json!({
        "timestamp": "2027-01-02T09:59:10.079Z", "hook_event_name": name, "session_id": "s", "cwd": "/home/dev/project",
        "transcript_path": "/home/dev/.config/Code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl",
    });
    with(common, fields)
}

fn call(tool: &str, input: Value) -> Value {
    event("PreToolUse", json!({ "tool_name": tool, "tool_input": input, "tool_use_id": "call_1" }))
}

fn terminal(command: &str) -> Value {
    call("run_in_terminal", json!({ "command": command, "explanation": "e", "isBackground": false }))
}

/// VS Code takes all of stdout for one JSON value.
#[track_caller]
fn assert_denied(reply: &Reply, reason: &str) {
    assert_eq!(reply.assert_success().specific("permissionDecision"), "deny", "{reply:?}");
    assert_contains(reply.specific("permissionDecisionReason").as_str().unwrap(), reason);
}

#[test]
fn every_entry_that_it_loads_guards_it() {
    for (flags, file, pointer) in [
        (&["--agent", "vscode"][..], "~/.copilot/hooks/hookcell.json", "/bash"),
        (&["--agent", "copilot"], "~/.copilot/hooks/hookcell.json", "/bash"),
        (&[], "~/.claude/settings.json", "/hooks/0/command"),
    ] {
        let world = World::new();
        world.hookcell(&[&["install"], flags].concat()).assert_success();
        let entry = world.read_json(file)["hooks"]["PreToolUse"][0].take();
        let line = entry.pointer(pointer).unwrap().as_str().unwrap();
        let run = |sent: &Value| feed(world.command("sh").args(["-c", line]), &world.payload(sent));
        run(&terminal("ls")).assert_pass();
        let mut reset = terminal("git reset --hard");
        assert_denied(&run(&reset), "[command-guard]");
        reset.as_object_mut().unwrap().remove("transcript_path");
        assert_denied(&run(&reset), "[command-guard]");
    }
}

#[test]
fn it_shares_its_entries_with_copilot() {
    let world = World::new();
    assert_contains(&world.hookcell(&["install", "--agent", "vscode"]).stdout, "share these entries");
    assert_contains(&world.hookcell(&["install", "--agent", "copilot"]).stdout, "Already installed");
}

#[test]
fn the_default_guards_see_each_of_its_tools() {
    let world = World::new();
    let (secret, address) = ("/home/dev/project/.env", "file:///home/dev/project/%2Eenv");
    let settings = "/home/dev/project/.github/hooks/a.json";
    let edit = |file| json!({ "filePath": file, "oldString": "a", "newString": "b" });
    for (tool, input) in [
        ("read_file", json!({ "filePath": secret, "startLine": 1, "endLine": 9 })),
        ("read_file", json!({ "filePath": address })),
        ("fetch_webpage", json!({ "urls": ["https://a.test", address], "query": "q" })),
        ("grep_search", json!({ "query": "=", "isRegexp": false, "includePattern": "**/.env" })),
        ("create_file", json!({ "filePath": settings, "content": "{}" })),
        ("replace_string_in_file", edit(settings)),
        ("insert_edit_into_file", json!({ "filePath": settings, "code": "{}" })),
        ("multi_replace_string_in_file", json!({ "replacements": [edit("a"), edit(settings)] })),
        ("apply_patch", json!({ "input": format!("*** Begin Patch\n*** Delete File: {settings}\n*** End Patch") })),
        ("create_and_run_task", json!({ "task": { "command": "git", "args": ["reset", "--hard"] } })),
        ("send_to_terminal", json!({ "id": "1", "command": "cat .env" })),
    ] {
        let reply = world.run(&call(tool, input));
        assert!(["deny", "ask"].iter().any(|it| reply.specific("permissionDecision") == *it), "{tool}: {reply:?}");
        assert_contains(&reply.stdout, "-guard]");
    }
    assert_denied(&world.run(&call("multi_replace_string_in_file", json!({ "edits": [] }))), "cannot be judged");
    assert_eq!(calls_seen(&world, &call("mcp_db_run_query", json!({}))), json!([["mcp__db__run_query", {}]]));
}

#[test]
fn each_answer_takes_its_form() {
    let world = World::new();
    let stop = world.probe("config.deny = 'Go on.'", &event("Stop", json!({ "stop_hook_active": false })));
    assert_eq!(stop.specific("decision"), "block");
    let prompt = world.probe("config.deny = 'No.'", &event("UserPromptSubmit", json!({ "prompt": "go" })));
    assert_eq!(prompt.json(), json!({ "continue": false, "stopReason": "[probe] No." }));

    let rewrites = "config.input.file_path = '/b'\ngrant.powers = ['rewrite']";
    let reply = world.probe(rewrites, &call("view_image", json!({ "filePath": "/a" })));
    assert_eq!(reply.specific("updatedInput"), json!({ "filePath": "/b" }));
    let reply = world.probe(rewrites, &call("read_file", json!({ "filePath": "/a", "startLine": 1 })));
    assert_denied(&reply, "cannot take the new input");

    let after = with(terminal("ls"), json!({ "hook_event_name": "PostToolUse", "tool_response": "PASSWORD=sunshine" }));
    assert_contains(&world.configure("").add_builtin("redact", "").run(&after).message(), "cannot change this output");
}

#[test]
fn a_loose_patch_that_it_would_apply_is_judged() {
    let world = World::new();
    let patch = |file| {
        call(
            "apply_patch",
            json!({ "input": format!("*** Begin Patch\n*** Update File: {file}\n@@\n\tkept\nalso\n-a\n+b") }),
        )
    };
    world.run(&patch("/home/dev/project/a.c")).assert_pass();
    assert_contains(&world.run(&patch("/home/dev/project/.github/hooks/a.json")).stdout, "-guard]");
}

#[test]
fn a_prompt_and_a_stop_are_blocked_with_no_folder_open() {
    let reply = |name| {
        let sent = json!({ "timestamp": "2027-01-02T09:59:10.079Z", "hook_event_name": name, "prompt": "go" });
        World::new().probe("config.deny = 'No.'\nconfig.tell = 'Why.'", &sent)
    };
    assert_eq!(reply("UserPromptSubmit").json()["continue"], false);
    assert_eq!(reply("Stop").specific("decision"), "block");
}
