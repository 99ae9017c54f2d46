//! Programs that speak a native hook's protocol: `wasi:cli/run` components and preview1 modules.

use serde_json::{Value, json};

use crate::harness::events::{bash, named};
use crate::harness::{Reply, World, assert_contains};

fn plain(world: &World, arguments: &[&str], lines: &str, event: &Value) -> Reply {
    world
        .configure(&format!("[hooks.plain]\nplugin = '$GUESTS/plain.wasm'\nargs = {}\n{lines}", json!(arguments)))
        .run(event)
}

/// A preview1 module that copies the file `note` to stderr, if it can, and exits with `code`.
fn preview1(code: u8) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(module
            (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            (memory (export "memory") 1)
            (data (i32.const 0) "note")
            (data (i32.const 8) "\40\00\00\00\40\00\00\00")
            (func (export "_start")
                (if (i32.eqz (call $open (i32.const 3) (i32.const 1) (i32.const 0) (i32.const 4) (i32.const 0)
                                         (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 16)))
                    (then (drop (call $read (i32.load (i32.const 16)) (i32.const 8) (i32.const 1) (i32.const 12)))
                          (drop (call $write (i32.const 2) (i32.const 8) (i32.const 1) (i32.const 20)))))
                (call $exit (i32.const {code}))))"#
    ))
    .unwrap()
}

#[test]
fn a_program_gets_the_event_and_its_facts() {
    let world = World::new();
    let [event, env] =
        plain(&world, &["echo", "env"], "config.level = 2\nvars.MODE = 'strict'", &named("PreToolUse.Read")).results();
    assert_eq!(event.as_bytes()[3..], *world.payload(&named("PreToolUse.Read")).trim_ascii());
    let expected = "ok CLAUDE_PROJECT_DIR=$PROJECT;PROJECT_ROOT=$PROJECT;PWD=$PROJECT;HOME=$HOME;HOOK_NAME=plain;\
        HOOK_CONFIG={\"level\":2};EVENT_TYPE=PreToolUse;TOOL_NAME=Read;REAL_FILE_PATH=$PROJECT/src/main.rs;MODE=strict;";
    assert_eq!(env, world.expand(expected));
}

#[test]
fn its_json_is_held_to_the_same_powers() {
    let world = World::new();
    let printing = |json: Value, lines| plain(&world, &[&format!("stdout|{json}")], lines, &bash("ls"));
    printing(json!({ "decision": "block", "reason": "no" }), "").assert_blocked("[plain] no");
    printing(json!({ "hookSpecificOutput": { "permissionDecision": "allow" } }), "")
        .assert_notice("approval was dropped");
    let slips = printing(
        json!({ "additionalContext": "psst", "updatedInput": { "command": "pwd" } }),
        "grant.powers = ['context', 'rewrite']",
    );
    assert_eq!(
        (slips.specific("additionalContext"), slips.specific("updatedInput")),
        ("psst".into(), json!({ "command": "pwd" }))
    );
    plain(&world, &["stdout|{\"decision\":"], "", &bash("ls")).assert_blocked("not a hook's answer");
}

#[test]
fn a_component_that_can_only_say_failed_blocks_whatever_its_policy() {
    let world = World::new();
    plain(&world, &["stderr|refused", "exit|2"], "on-error = 'warn'", &bash("ls")).assert_blocked("refused");
    plain(&world, &["stderr|refused", "exit|2"], "", &named("Stop")).assert_notice("refused");
    plain(&world, &["exit|0"], "", &bash("ls")).assert_pass();
}

#[test]
fn a_preview1_module_keeps_its_exact_exit_code() {
    let world = World::new();
    world.write("note", "from the note");
    world.configure("[hooks.old]\nplugin = '$PROJECT/old.wasm'\non-error = 'warn'\ngrant.read = ['.']");
    let exiting = |code| {
        world.write("old.wasm", preview1(code));
        world.run(&bash("ls"))
    };
    exiting(0).assert_pass();
    assert_eq!(exiting(2).stderr, "[old] from the note\n");
    exiting(1).assert_notice("exited with code 1\nfrom the note");
    exiting(3).assert_notice("exited with code 3");
}

#[test]
fn a_go_program_runs_only_if_the_end_of_its_data_is_found_once() {
    let bounds = [200u64, 300, 300, 400, 400, 500, 500, 600, 600, 600, 600, 100];
    let run = |words: &[u64]| {
        let data: String =
            words.iter().flat_map(|word| word.to_le_bytes()).map(|byte| format!("\\{byte:02x}")).collect();
        let module = format!(
            r#"(module (memory (export "memory") 1) (data (i32.const 0) "{data}" "_rt0_wasm_wasip1\00")
                (func (export "_start") (if (i32.ne (i32.load (i32.const 80)) (i32.const 0x30000))
                    (then unreachable))))"#
        );
        let world = World::new();
        world.write("go.wasm", wat::parse_str(module).unwrap());
        world.run_with(&["go.wasm"], &bash("ls"))
    };
    run(&bounds).assert_pass();
    let with_another_field = [&bounds[..11], &[700, 100]].concat();
    for unknown in [&[][..], &with_another_field, &bounds.repeat(2)] {
        run(unknown).assert_blocked("a Go program whose memory layout hookcell does not know");
    }
}

#[test]
fn a_preview1_module_gets_the_same_view_of_files() {
    let world = World::new();
    std::os::unix::fs::symlink(world.write(".env", "classified"), world.path("note")).unwrap();
    world.write("old.wasm", preview1(1));
    let reply = world.run_with(&["old.wasm", "--grant", "read=."], &bash("ls"));
    assert!(!reply.stderr.contains("classified"));
    assert_contains(&reply.stderr, "withheld as a secret");
}
