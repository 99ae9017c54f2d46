//! Each verdict and effect becomes the reply that the agent acts on, and only with its power.

use serde_json::json;

use crate::harness::events::{self, bash, named};
use crate::harness::guests::probe;
use crate::harness::manifests::probe_with;
use crate::harness::{Reply, World, assert_contains};

#[test]
fn with_no_config_the_default_guard_denies_a_dangerous_command() {
    let world = World::new();
    let reply = world.run(&bash("git reset --hard"));
    assert_eq!(reply.assert_blocked("[command-guard]").specific("hookEventName"), "PreToolUse");
    world.run(&bash("echo hi")).assert_pass();
}

#[test]
fn a_pass_prints_nothing_on_any_event() {
    let world = World::new();
    events::all().iter().for_each(|event| world.probe("", event).assert_pass());
}

#[test]
fn a_deny_takes_the_form_that_each_event_needs() {
    const BLOCKABLE: &str = "PreToolUse PreSkillShellCommand UserPromptSubmit UserPromptExpansion Stop SubagentStop TaskCompleted \
        TeammateIdle PostToolUse PostToolUseFailure PostToolBatch PreCompact PreModelSwitch TaskCreated Elicitation \
        ElicitationResult ConfigChange WorktreeCreate";
    let world = World::new();
    for event in events::all() {
        let reply = world.probe("config.deny = 'no'\nlimits.stops = 99", &event);
        assert!(!reply.stdout.contains("null"));
        match event["hook_event_name"].as_str().unwrap() {
            "PermissionRequest" => {
                let expected = json!({ "behavior": "deny", "message": "[probe] no", "interrupt": false });
                assert_eq!(reply.assert_success().specific("decision"), expected);
            }
            name if BLOCKABLE.split(' ').any(|blockable| blockable == name) => _ = reply.assert_blocked("[probe] no"),
            _ => _ = reply.assert_notice("[probe] no"),
        }
    }
}

#[test]
fn an_ask_is_a_deny_where_a_guarded_action_cannot_ask() {
    let ask = |event| World::new().probe("config.ask = 'sure?'", &named(event));
    ask("PreToolUse.Bash").assert_asks("[probe] sure?");
    for event in ["UserPromptSubmit", "UserPromptExpansion", "PreSkillShellCommand"] {
        ask(event).assert_blocked("sure?");
    }
    for event in ["PermissionRequest", "Stop", "TaskCompleted", "PostToolUse.Bash"] {
        ask(event).assert_notice("sure?");
    }
}

#[test]
fn approval_needs_its_power_and_counts_before_a_tool_only() {
    let world = World::new();
    world.probe("config.approve = 'ok'", &bash("ls")).assert_notice("powers = [\"approve\"]");
    let granted = "config.approve = 'ok'\ngrant.powers = ['approve']";
    assert_eq!(world.probe(granted, &bash("ls")).specific("permissionDecision"), "allow");
    world.probe(granted, &named("PermissionRequest")).assert_notice("approval was dropped");
}

#[test]
fn context_needs_its_power_and_an_event_that_takes_it() {
    let world = World::new();
    world.probe("config.context = 'psst'", &bash("ls")).assert_notice("powers = [\"context\"]");
    let granted = "config.context = 'psst'\ngrant.powers = ['context']";
    let expected = json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": "psst" } });
    assert_eq!(world.probe(granted, &named("SessionStart")).json(), expected);
    world.probe(granted, &named("SessionEnd")).assert_notice("context was dropped");
}

#[test]
fn a_rewrite_without_its_power_is_a_failure() {
    let world = World::new();
    world.probe("config.input.command = 'x'", &bash("ls")).assert_blocked("powers = [\"rewrite\"]");
    let granted = "config.input.command = 'x'\ngrant.powers = ['rewrite']";
    let expected =
        json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "updatedInput": { "command": "x" } } });
    assert_eq!(world.probe(granted, &bash("ls")).json(), expected);
    world.probe(granted, &named("PermissionRequest")).assert_notice("new input was dropped");
    world.probe("config.input = 'x'\ngrant.powers = ['rewrite']", &bash("ls")).assert_blocked("not a JSON object");
}

#[test]
fn output_is_replaced_in_the_tools_shape_or_withheld() {
    let world = World::new();
    let output = |config: &str, event| {
        world.probe(&format!("{config}\ngrant.powers = ['rewrite']"), &named(event)).specific("updatedToolOutput")
    };
    assert_eq!(output("config.output.stdout = 'masked'", "PostToolUse.Bash")["stdout"], "masked");
    for broken in ["config.output = 'masked'", "config.acts = [['panic']]"] {
        assert_contains(output(broken, "PostToolUse.Bash")["stdout"].as_str().unwrap(), "withheld");
    }
    assert_contains(output("config.fail = ''", "PostToolUse.mcp")[0]["text"].as_str().unwrap(), "withheld");
}

#[test]
fn an_output_that_was_to_be_masked_is_withheld_but_not_on_a_strangers_word() {
    let world = World::new();
    let printing = |text| events::with(named("PostToolUse.Bash"), json!({ "tool_response": { "stdout": text } }));
    let (leak, redact) = (printing("PASSWORD=hunter2hunter2"), "[hooks.redact]\nplugin = 'builtin:redact'\n");
    let assert_withheld = |reply: Reply, cause| {
        assert_contains(reply.specific("updatedToolOutput")["stdout"].as_str().unwrap(), "withheld");
        assert_contains(&reply.message(), cause);
    };
    let after_a_deny = probe("earlier", "config.deny = 'no'") + redact;
    for config in [&after_a_deny, redact, &format!("{redact}on-error = 'warn'")] {
        assert_withheld(world.configure(config).run(&leak), "powers = [\"rewrite\"]");
    }
    world.run(&printing("nothing to hide")).assert_pass();
    world.configure(&format!("{redact}mode = 'monitor'")).run(&leak).assert_pass();
    assert_withheld(world.probe("config.output = 1\ngrant.powers = ['rewrite']\non-error = 'warn'", &leak), "shape");

    world.write("asks.wasm", probe_with("name = 'asks'\nversion = '1'\ngrant.powers = ['rewrite']"));
    world.configure("[hooks.asks]\nplugin = '$PROJECT/asks.wasm'\nconfig.output.stdout = 'masked'");
    world.run(&leak).assert_notice("the model gets the tool's output unchanged");
}

#[test]
fn a_halt_denies_a_guarded_action_and_ends_the_turn_only_with_its_power() {
    let world = World::new();
    assert_eq!(
        world.probe("config.halt = 'stop'", &bash("ls")).assert_blocked("[probe] stop").json().get("continue"),
        None
    );
    let granted = "config.halt = 'stop'\ngrant.powers = ['halt']";
    assert_eq!(world.probe(granted, &bash("ls")).assert_blocked("[probe] stop").json()["continue"], false);
    assert_eq!(
        world.probe(granted, &named("PostToolUse.Bash")).json(),
        json!({ "continue": false, "stopReason": "[probe] stop" })
    );
}

#[test]
fn a_plugins_text_is_labelled_capped_and_free_of_escapes() {
    let world = World::new();
    let reply =
        world.probe(r#"config = { deny = "\u001b[2Jno\r\u0007", tell = "\u001b]0;title\u0007hello" }"#, &bash("ls"));
    assert_eq!((reply.stderr.as_str(), reply.message().as_str()), ("[probe] no\n", "[probe] hello"));
    assert!(world.probe(&format!("config.deny = '{}'", "x".repeat(100_000)), &bash("ls")).stderr.len() < 9_000);
}

#[test]
fn unknown_events_and_fields_reach_the_plugin() {
    let event = json!({ "hook_event_name": "Teleport", "where": { "to": [1, 2] } });
    let world = World::new();
    assert_eq!(
        world.probe("events = ['Teleport']\nconfig.acts = [['field', 'where', 'to']]", &event).results(),
        ["ok [1,2]"]
    );
    world.probe("config.deny = 'no'", &event).assert_blocked("no");
}

#[test]
fn a_hook_keeps_the_agent_working_three_times_a_prompt() {
    for holds in ["config.deny = 'go on'", "config.context = 'go on'\ngrant.powers = ['context']"] {
        let world = World::new();
        world.configure(&probe("nag", holds));
        let is_held = |prompt| {
            let reply = world.run(&events::with(named("Stop"), json!({ "prompt_id": prompt })));
            reply.code == 2 || !reply.specific("additionalContext").is_null()
        };
        assert_eq!(["a", "a", "a", "a", "a", "b"].map(is_held), [true, true, true, false, false, true]);
    }
}

#[test]
fn without_a_prompt_id_the_count_starts_again_at_a_first_stop() {
    let world = World::new();
    world.configure(&probe("nag", "config.deny = 'go on'\nlimits.stops = 2"));
    let code = |active| world.run(&json!({ "hook_event_name": "Stop", "stop_hook_active": active })).code;
    assert_eq!([false, true, true, false].map(code), [2, 2, 0, 2]);
}

#[test]
fn the_agent_stops_if_the_count_cannot_be_stored() {
    let world = World::new();
    world.write("~/.local", "a file, where a folder should be");
    world.probe("config.deny = 'go on'", &named("Stop")).assert_notice("cannot count");
}
