//! What cannot be read blocks a guarded action with its cause, and what is only odd is judged.

use serde_json::json;

use crate::harness::events::{self, bash, named};
use crate::harness::guests::probe;
use crate::harness::{Reply, World, assert_contains, feed};

fn run(arguments: &[&str], payload: impl AsRef<[u8]>) -> Reply {
    feed(&mut World::new().hookcell_command(&[&["run"], arguments].concat()), payload.as_ref())
}

/// A Bash call whose input has these members, as JSON text.
fn raw_bash(members: &str) -> String {
    format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{{{members}}}}}"#)
}

#[test]
fn an_unreadable_event_blocks_unless_it_is_known_to_guard_nothing() {
    let cut_off = &bash("ls").to_string()[..90];
    for (payload, cause) in [
        ("", "empty"),
        (cut_off, "EOF while parsing"),
        ("hello", "not one JSON object"),
        ("[]", "not one JSON object"),
        ("{}{}", "trailing"),
    ] {
        run(&[], payload).assert_blocked(cause);
        assert_eq!(
            run(&["--event", "PreToolUse"], payload).assert_blocked(cause).specific("permissionDecision"),
            "deny"
        );
        assert_eq!(run(&["--event", "PermissionRequest"], payload).specific("decision")["behavior"], "deny");
        run(&["--event", "Stop"], payload).assert_notice(cause);
    }
    run(&[], "{}").assert_blocked("no `hook_event_name`");
}

#[test]
fn a_misspelt_flag_is_a_failure_of_the_hook() {
    run(&["--feul", "5"], bash("ls").to_string()).assert_blocked("--fuel");
    run(&["--feul", "5"], named("Stop").to_string()).assert_notice("--feul");
    run(&["--feul", "--event=Stop"], "").assert_notice("--feul");
    run(&["x.wasm", "--time", "soon"], bash("ls").to_string()).assert_blocked("is not a time");
    run(&["x.wasm", "--grant", "stat"], bash("ls").to_string()).assert_blocked("did you mean `state`?");
    run(&["builtin:comand-guard"], bash("ls").to_string()).assert_blocked("did you mean builtin:command-guard?");
}

#[test]
fn only_run_exits_with_2() {
    World::new().hookcell(&["instal"]).assert_error("install");
    World::new().hookcell(&["explain", "--nope"]).assert_error("--nope");
}

#[test]
fn a_file_that_is_no_plugin_is_named_for_what_it_is() {
    let wat = |text| wat::parse_str(text).unwrap();
    let hook = r#"(core module $m (func (export "f"))) (core instance $i (instantiate $m)) (func (export "handle") (canon lift (core func $i "f")))"#;
    let world = World::new();
    for (bytes, cause) in [
        (b"#!/bin/sh\n".to_vec(), "not WebAssembly"),
        (wat("(module (func) (func))")[..20].to_vec(), "cut off"),
        (wat("(module)"), "not a WASI preview1 program"),
        (wat("(component)"), "another world"),
        (wat(&format!(r#"(component (import "a:b/c" (instance (export "f" (func)))) {hook})"#)), "a:b/c"),
        (wat(&format!("(component {hook})")), "another world"),
    ] {
        world.write("odd.wasm", bytes);
        world.run_with(&["odd.wasm"], &bash("ls")).assert_blocked(cause);
    }
    world.run_with(&[".git"], &bash("ls")).assert_blocked("not a regular file");
}

#[test]
fn odd_but_real_events_are_judged() {
    let nested = format!("{}{}", "[".repeat(300), "]".repeat(300));
    for extra in
        [r#""description":"\ud800 \u0000""#, &format!(r#""deep":{nested}"#), r#""\udc00":1"#, r#""command":"ls""#]
    {
        run(&[], raw_bash(&format!(r#"{extra},"command":"git reset --hard # \ud800""#)))
            .assert_blocked("[command-guard] ");
        run(&[], raw_bash(&format!(r#"{extra},"command":"ls""#))).assert_pass();
        let whole = run(
            &["$GUESTS/probe.wasm", "--config", "acts=[['size']]"],
            raw_bash(&format!(r#"{extra},"command":"ls""#)),
        );
        whole.assert_notice("[probe] ok");
    }
    run(
        &[],
        [b"\xef\xbb\xbf", raw_bash(r#""command":"ls ?""#).as_bytes()]
            .concat()
            .iter()
            .map(|&b| if b == b'?' { 0xff } else { b })
            .collect::<Vec<_>>(),
    )
    .assert_pass();
}

#[test]
fn an_8_mb_write_is_read_whole_within_the_default_limits() {
    let event = events::pre_tool_use(
        "Write",
        json!({ "file_path": "/home/dev/project/a", "content": "a \"line\"\n".repeat(900_000) }),
    );
    let [size] = World::new().configure(&probe("probe", "config.acts = [['size']]")).run(&event).results();
    assert!(size[3..].parse::<usize>().unwrap() > 8_000_000);
}

#[test]
fn an_endless_event_is_refused_at_the_limit() {
    let endless = std::fs::File::open("/dev/zero").unwrap();
    Reply::from(World::new().hookcell_command(&["run"]).stdin(endless).output().unwrap())
        .assert_blocked("limit of 64 MiB");
}

#[test]
fn output_is_withheld_where_a_failure_hides_which_hooks_would_mask_it() {
    let (world, after_tool) = (World::new(), named("PostToolUse.Bash"));
    for reply in [
        world.run_with(&["builtin:redact", "--grant", "powers=rewrit"], &after_tool),
        world.run_with(&["builtin:redact", "--grnat", "powers=rewrite"], &after_tool),
        world.configure("[hooks.redact").run(&after_tool),
        world.configure("").manage("[hooks.redact").run(&after_tool),
    ] {
        assert_contains(reply.specific("updatedToolOutput")["stdout"].as_str().unwrap(), "withheld");
        assert_contains(&reply.assert_success().message(), "does not get the tool's output");
    }
}

#[test]
fn an_unreadable_output_is_kept_from_the_model_only_if_a_hook_masks_output() {
    let world = World::new();
    let unreadable =
        |agent| feed(&mut world.hookcell_command(&["run", "--agent", agent, "--event", "PostToolUse"]), b"{");
    unreadable("claude").assert_notice("not one JSON object");
    unreadable("gemini").assert_notice("not one JSON object");
    world.add_builtin("redact", "if = 'Bash(cat *)'");
    assert_eq!(unreadable("claude").json()["continue"], false);
    assert_contains(unreadable("gemini").json()["reason"].as_str().unwrap(), "withheld");
}

#[test]
fn a_plugin_on_the_command_line_is_told_the_flag_that_it_lacks() {
    let (world, after_tool) = (World::new(), named("PostToolUse.Bash"));
    let event = events::with(after_tool, json!({ "tool_response": { "stdout": "PASSWORD=sunshine" } }));
    assert_contains(&world.run_with(&["builtin:redact"], &event).message(), r#"`--grant 'powers=["rewrite"]'`"#);
    let granted = world.run_with(&["builtin:redact", "--grant", r#"powers=["rewrite"]"#], &event);
    assert_eq!(granted.specific("updatedToolOutput")["stdout"], "PASSWORD=[redacted]");
}
