//! Each agent gets the reply that it acts on, and a safer one where it cannot do what a hook asks.

use serde_json::json;

use super::*;
use crate::harness::feed;
use crate::harness::guests::probe;

#[test]
fn a_pass_a_deny_and_a_failure_take_each_agents_form() {
    for agent in OTHERS {
        let world = World::new();
        assert_passed(agent, &world.run(&shell(agent, "ls")));
        assert_denied(agent, &world.run(&shell(agent, "git reset --hard")), "[command-guard]");
        assert_denied(agent, &world.probe("config.fail = 'broken'", &shell(agent, "ls")), "[probe] failed");
        assert_denied(agent, &world.run_with(&["--nonsense"], &shell(agent, "ls")), "command line is wrong");
        assert_denied(agent, &world.configure("nonsense").run(&shell(agent, "ls")), "hookcell.toml");
    }
}

#[test]
fn an_unreadable_event_blocks_whoever_sent_it() {
    let world = World::new();
    let unreadable = |arguments: &[&str]| feed(&mut world.hookcell_command(&[&["run"], arguments].concat()), b"{");
    for agent in OTHERS {
        assert_denied(agent, &unreadable(&["--agent", agent, "--event", "PreToolUse"]), "not one JSON object");
        unreadable(&["--agent", agent]).assert_blocked("not one JSON object");
        let stop = unreadable(&["--agent", agent, "--event", "Stop"]);
        assert_eq!(
            (stop.code, printed(&stop).get("decision"), printed(&stop).get("followup_message")),
            (0, None, None)
        );
    }
    let json = unreadable(&["--event", "PreToolUse"]).assert_blocked("not one JSON object").json();
    assert_eq!(
        ["decision", "permissionDecision", "permission"].map(|key| json[key].clone()),
        ["block", "deny", "deny"]
    );
}

#[test]
fn an_ask_is_a_deny_where_the_agent_cannot_ask() {
    let world = World::new();
    for agent in ["codex", "gemini", "cursor"] {
        assert_denied(agent, &world.probe("config.ask = 'Sure?'", &shell(agent, "ls")), "[probe] Sure?");
    }
    for agent in OTHERS {
        let json = printed(&world.probe("config.ask = 'Sure?'", &payload(agent, "UserPromptSubmit", json!({}))));
        assert!(if agent == "cursor" { json["continue"] == false } else { json["decision"] == "block" }, "{json}");
    }
}

#[test]
fn a_new_input_goes_back_in_the_agents_own_keys() {
    let world = World::new();
    let rewrites = "config.input.file_path = '/b'\ngrant.powers = ['rewrite']";
    for (agent, tool, key, place) in [
        ("codex", "view_image", "path", "/hookSpecificOutput/updatedInput"),
        ("gemini", "read_file", "file_path", "/hookSpecificOutput/tool_input"),
        ("copilot", "Read", "path", "/modifiedArgs"),
        ("cursor", "Read", "file_path", "/updated_input"),
    ] {
        let json = printed(&world.probe(rewrites, &call(agent, tool, json!({ key: "/a" }))));
        assert_eq!(json.pointer(place), Some(&json!({ key: "/b" })), "{json}");
    }
}

#[test]
fn a_halt_never_voids_the_deny_that_comes_with_it() {
    let world = World::new();
    for agent in OTHERS {
        let reply = world.probe("config.halt = 'Enough.'\ngrant.powers = ['halt']", &shell(agent, "ls"));
        assert_denied(agent, &reply, "Enough.");
        assert_eq!(printed(&reply).get("continue").is_some(), agent == "gemini");
    }
}

#[test]
fn an_objection_after_a_tool_reaches_the_model_and_leaves_the_output() {
    let world = World::new();
    for agent in OTHERS {
        let reply = world.probe("config.deny = 'Untidy.'", &after_shell(agent, "out"));
        assert_contains(&reply.stdout, r#"ontext":"[probe] Untidy.""#);
        assert_eq!(printed(&reply).get("decision"), None);
    }
}

#[test]
fn cursor_hides_an_mcp_tools_output_and_objects_to_any_other() {
    let world = World::new();
    let fails = "config.fail = 'broken'\ngrant.powers = ['rewrite']";
    let reply = world.probe(fails, &with(after_shell("cursor", "out"), json!({ "tool_name": "MCP:search" })));
    assert_contains(&reply.json()["updated_mcp_tool_output"].to_string(), "withheld");
    let reply = world.probe(fails, &after_shell("cursor", "out"));
    assert_eq!(reply.code, 2);
    assert_contains(&reply.stderr, "Cursor cannot change this output");
}

#[test]
fn a_hook_holds_each_agent_three_times_a_prompt() {
    for (agent, holds) in OTHERS.into_iter().zip(["deny", "context", "context", "deny"]) {
        let world = World::new();
        world.configure(&probe("nag", &format!("config.{holds} = 'Go on.'\ngrant.powers = ['context']")));
        let is_held = |(prompt, count): (&str, usize)| {
            let turn = match agent {
                "cursor" => json!({ "status": "completed", "loop_count": count, "generation_id": count }),
                "gemini" => {
                    let response = format!("{prompt} is done{}", "\nmore".repeat(count));
                    json!({ "prompt": "go", "prompt_response": response, "stop_hook_active": false })
                }
                _ => json!({ "stop_hook_active": count > 0 }),
            };
            let json = printed(&world.run(&payload(agent, "Stop", turn)));
            json["decision"] == "block" || json["followup_message"].is_string()
        };
        assert_eq!(
            [("a", 0), ("a", 1), ("a", 2), ("a", 3), ("b", 0)].map(is_held),
            [true, true, true, false, true],
            "{agent}"
        );
    }
}

#[test]
fn all_of_an_mcp_tools_structured_result_is_masked() {
    let world = World::new();
    let result = json!({ "content": [], "structuredContent": { "text": "Logged in.", "password": "sunshine" } });
    let sent = with(after_shell("codex", ""), json!({ "tool_name": "mcp__db__login", "tool_response": result }));
    let reply = world.add_builtin("redact", "").run(&sent);
    assert_eq!(reply.json()["reason"], r#"{"structuredContent":{"text":"Logged in.","password":"[redacted]"}}"#);
}

#[test]
fn an_if_on_a_file_matches_an_editor_that_has_commands() {
    let edit = json!({ "command": "str_replace", "path": "src/a.ts", "old_str": "a", "new_str": "b" });
    let reply = World::new().probe("if = 'Edit(src/*.ts)'\nconfig.deny = 'No.'", &call("copilot", "Edit", edit));
    assert_denied("copilot", &reply, "[probe] No.");
}

#[test]
fn a_new_input_that_gemini_would_merge_with_a_removed_key_blocks() {
    let world = World::new();
    let rewrites = "config.input.command = 'pwd'\ngrant.powers = ['rewrite']";
    let with_key =
        |key: &str| world.probe(rewrites, &call("gemini", "mcp_db_run", json!({ "command": "ls", key: "x" })));
    assert_denied("gemini", &with_key("password"), "cannot take the new input");
    assert_eq!(printed(&with_key("description"))["hookSpecificOutput"]["tool_input"], json!({ "command": "pwd" }));
}

#[test]
fn an_entry_may_name_its_event_as_the_agent_does() {
    let sent = json!({
        "sessionId": "s", "timestamp": 1, "cwd": "/home/dev/project",
        "toolName": "bash", "toolArgs": { "command": "git reset --hard" },
    });
    for flags in [&["--event", "preToolUse"][..], &["--agent", "copilot", "--event", "preToolUse"]] {
        assert_denied("copilot", &World::new().run_with(flags, &sent), "[command-guard]");
    }
}

#[test]
fn a_halt_that_claude_code_would_ignore_is_told_instead() {
    let event = crate::harness::events::named("SessionStart");
    let reply = World::new().probe("config.halt = 'Enough.'\ngrant.powers = ['halt']", &event);
    assert_contains(&reply.message(), "cannot be halted on SessionStart");
    assert_contains(reply.specific("additionalContext").as_str().unwrap(), "Enough.");
}

#[test]
fn gemini_shows_the_reason_for_a_blocked_prompt_beside_a_message() {
    let prompt = payload("gemini", "UserPromptSubmit", json!({ "prompt": "look at @.env" }));
    let json = World::new().run(&prompt).json();
    let (reason, shown) = (json["reason"].as_str().unwrap(), json["systemMessage"].as_str().unwrap());
    assert!(shown.starts_with(reason) && shown.contains("To relax this"), "{json}");
}

#[test]
fn codex_gives_the_model_a_replaced_output_and_none_of_the_users_messages() {
    let reply = World::new().probe("config.fail = 'broken'\ngrant.powers = ['rewrite']", &after_shell("codex", "out"));
    assert_eq!(reply.code, 2);
    assert!(reply.stderr.contains("has run") && reply.stderr.contains("withheld"), "{reply:?}");
    assert!(!reply.stderr.contains("broken"), "{reply:?}");
}

#[test]
fn copilot_is_asked_only_where_no_start_up_file_can_void_the_question() {
    let world = World::new();
    world.configure(&probe("probe", "config.ask = 'Sure?'"));
    let sent = world.payload(&shell("copilot", "ls"));
    let with_file = |file| feed(world.hookcell_command(&["run"]).env("BASH_ENV", file), &sent);
    assert_eq!(printed(with_file("").assert_success())["permissionDecision"], "ask");
    assert_denied("copilot", &with_file("/etc/profile"), "Sure?");
}
