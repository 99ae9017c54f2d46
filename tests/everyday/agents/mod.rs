//! The agents other than Claude Code. The payloads of Codex, Gemini CLI and Copilot CLI are as the real clients send
//! them, and the others' as their source or documentation gives them.

mod devin;
mod events;
mod install;
mod patches;
mod replies;
mod shapes;
mod vscode;

use serde_json::{Value, json};

use crate::harness::events::with;
use crate::harness::{Reply, World, assert_contains};

const OTHERS: [&str; 4] = ["codex", "gemini", "copilot", "cursor"];

/// An agent's payload for the event that Claude Code calls `name`.
fn payload(agent: &str, name: &str, fields: Value) -> Value {
    let names = [
        ["PreToolUse", "BeforeTool", "preToolUse"],
        ["PostToolUse", "AfterTool", "postToolUse"],
        ["UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"],
        ["Stop", "AfterAgent", "stop"],
        ["SessionStart", "SessionStart", "sessionStart"],
    ];
    let [_, in_gemini, in_cursor] = names.into_iter().find(|row| row[0] == name).unwrap_or([name; 3]);
    let (cwd, time) = ("/home/dev/project", "2027-01-02T09:59:10.079Z");
    let mut common = match agent {
        "codex" => json!({
            "session_id": "s", "turn_id": "t", "transcript_path": "/home/dev/.codex/sessions/rollout-s.jsonl",
            "cwd": cwd, "hook_event_name": name, "model": "gpt-5.5", "permission_mode": "default",
        }),
        "gemini" => json!({
            "session_id": "s", "transcript_path": "/home/dev/.gemini/tmp/project/chats/s.jsonl", "cwd": cwd,
            "hook_event_name": in_gemini, "timestamp": time,
        }),
        "copilot" => json!({ "hook_event_name": name, "session_id": "s", "timestamp": time, "cwd": cwd }),
        _ => json!({
            "conversation_id": "s", "generation_id": "g", "model": "auto", "hook_event_name": in_cursor,
            "cursor_version": "2.4.0", "workspace_roots": [cwd], "user_email": null, "transcript_path": null,
        }),
    };
    if name == "SessionStart" {
        common.as_object_mut().unwrap().remove("turn_id");
    }
    with(common, fields)
}

fn call(agent: &str, tool: &str, input: Value) -> Value {
    payload(agent, "PreToolUse", json!({ "tool_name": tool, "tool_input": input }))
}

fn shell(agent: &str, command: &str) -> Value {
    let tool = match agent {
        "gemini" => "run_shell_command",
        "cursor" => "Shell",
        _ => "Bash",
    };
    call(agent, tool, json!({ "command": command }))
}

/// The event after a shell command that printed `output`.
fn after_shell(agent: &str, output: &str) -> Value {
    let result = match agent {
        "codex" => json!({ "tool_response": output }),
        "gemini" => json!({ "tool_response": { "llmContent": output, "returnDisplay": output } }),
        "copilot" => json!({ "tool_result": { "result_type": "success", "text_result_for_llm": output } }),
        _ => json!({ "tool_output": json!({ "exitCode": 0, "stdout": output }).to_string() }),
    };
    with(shell(agent, "ls"), payload(agent, "PostToolUse", result))
}

/// The reply's JSON, which comes after any lines that Copilot shows the user.
fn printed(reply: &Reply) -> Value {
    reply.stdout.lines().last().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
}

/// The one form in which the agent both blocks a tool and tells the model why.
#[track_caller]
fn assert_denied(agent: &str, reply: &Reply, reason: &str) {
    let (decision, value, why) = match agent {
        "codex" => ("/hookSpecificOutput/permissionDecision", "deny", "/hookSpecificOutput/permissionDecisionReason"),
        "gemini" => ("/decision", "block", "/reason"),
        "copilot" => ("/permissionDecision", "deny", "/permissionDecisionReason"),
        _ => ("/permission", "deny", "/agent_message"),
    };
    let json = printed(reply);
    assert_eq!(json.pointer(decision), Some(&value.into()), "{agent}: {reply:?}");
    // Cursor blocks on stdout that is not JSON, so it needs no exit code.
    assert!(
        if agent == "cursor" { reply.code == 0 } else { reply.code == 2 && reply.stderr.contains(reason) },
        "{reply:?}"
    );
    assert_contains(json.pointer(why).unwrap().as_str().unwrap(), reason);
}

#[track_caller]
fn assert_passed(agent: &str, reply: &Reply) {
    assert_eq!((reply.code, &*reply.stdout), (0, if agent == "cursor" { "{}\n" } else { "" }), "{agent}: {reply:?}");
}

/// Each event that a plugin is given for the payload, with the project's path as `$PROJECT`.
fn seen(world: &World, payload: &Value) -> Vec<Value> {
    let file = world.write("~/event.json", world.payload(payload));
    let probe = ["--plugin", "$GUESTS/probe.wasm", "--config", "acts=[['field'],['facts']]"];
    let reply = world.hookcell(&[&["explain", "--json", file.to_str().unwrap()], &probe[..]].concat());
    let event = |hook: &Value| {
        let told = hook["messages"][0].as_str().unwrap().replace(world.project.to_str().unwrap(), "$PROJECT");
        let (json, facts) = told.split_once('\n').unwrap();
        let event = serde_json::from_str(&json[json.find('{').unwrap()..]).unwrap();
        with(event, json!({ "agent": facts.rsplit(' ').next() }))
    };
    reply.assert_success().json()["hooks"].as_array().unwrap().iter().map(event).collect()
}

/// The tool and input of each of those events.
fn calls_seen(world: &World, payload: &Value) -> Value {
    seen(world, payload).iter().map(|event| json!([event["tool_name"], event["tool_input"]])).collect()
}
