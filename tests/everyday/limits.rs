//! Limits hold whatever the guest does, and a guard that hits one blocks the action.

use crate::harness::events::{self, bash};
use crate::harness::guests::probe;
use crate::harness::{Reply, World, assert_contains};

const ENDLESS_FUEL: &str = "limits.fuel = 9_000_000_000_000_000_000";

fn act(act: &str, lines: &str) -> Reply {
    World::new().probe(&format!("config.acts = [[{act}]]\n{lines}"), &bash("ls"))
}

fn run_wat(wat: &str, arguments: &[&str]) -> Reply {
    let world = World::new();
    world.write("guest.wasm", wat::parse_str(wat).unwrap());
    world.run_with(&[&["guest.wasm"], arguments].concat(), &bash("ls"))
}

#[test]
fn spinning_runs_out_of_fuel() {
    act("'spin'", "limits.fuel = 1_000_000").assert_blocked("[probe] failed: ran out of its 1000000 units of fuel");
    act("'spin'", "").assert_blocked("`limits.fuel`").assert_blocked("on-error = \"warn\"");
}

#[test]
fn time_ends_a_guest_that_spins_sleeps_or_keeps_the_host_busy() {
    for endless in ["'spin'", "'sleep', '3600000'", "'poll-file', '.'"] {
        let reply = act(endless, &format!("limits.time = '200ms'\ngrant.read = ['.']\n{ENDLESS_FUEL}"));
        reply.assert_blocked("ran out of time after 200ms");
    }
}

#[test]
fn a_short_sleep_is_allowed() {
    assert_eq!(World::new().acts("", ["sleep 5"]), ["ok"]);
}

#[test]
fn limits_apply_while_instantiating() {
    let module =
        r#"(module (memory (export "memory") 1) (func $spin (loop br 0)) (start $spin) (func (export "_start")))"#;
    run_wat(module, &["--fuel", "100000"]).assert_blocked("fuel");
}

#[test]
fn recursion_overflows_only_the_guests_stack() {
    act("'recurse'", "").assert_blocked("overflowed its stack");
}

#[test]
fn memory_is_limited() {
    act("'hog'", "limits.memory = '16MiB'").assert_blocked("needed more than its 16.0 MiB of memory");
}

#[test]
fn memories_and_tables_count_together() {
    let two_memories = r#"(module (memory (export "memory") 160) (memory 160) (func (export "_start")))"#;
    run_wat(two_memories, &["--memory", "32MiB"]).assert_pass();
    run_wat(two_memories, &["--memory", "16MiB"]).assert_blocked("memory");
    let table = r#"(module (memory (export "memory") 1) (table 9000000 funcref) (func (export "_start")))"#;
    run_wat(table, &["--memory", "16MiB"]).assert_blocked("memory");
}

#[test]
fn growth_past_a_guests_own_maximum_fails_and_counts_for_nothing() {
    let module = r#"(module (memory (export "memory") 1 8) (table 1 2 funcref)
        (func (export "_start")
            (if (i32.ne (memory.grow (i32.const 9000)) (i32.const -1)) (then unreachable))
            (if (i32.ne (table.grow (ref.null func) (i32.const 9000000)) (i32.const -1)) (then unreachable))))"#;
    run_wat(module, &["--memory", "16MiB"]).assert_pass();
}

#[test]
fn a_bulk_operation_costs_fuel_by_the_byte() {
    let module = r#"(module (memory (export "memory") 200)
        (func (export "_start") (memory.fill (i32.const 0) (i32.const 1) (i32.const 12000000))))"#;
    run_wat(module, &["--fuel", "11000000"]).assert_blocked("fuel");
    run_wat(module, &["--fuel", "13000000"]).assert_pass();
}

#[test]
fn only_the_documented_features_of_webassembly_compile() {
    let module = |fields| format!(r#"(module (memory (export "memory") 1) (func (export "_start")) {fields})"#);
    run_wat(&module("(func (result v128) (v128.const i64x2 0 0)) (func (return_call 0))"), &[]).assert_pass();
    for refused in [
        "(memory 1 1 shared)",
        "(memory i64 1)",
        "(type (struct))",
        "(table 1 externref)",
        "(tag)",
        "(type $f (func)) (func (param (ref $f)))",
        "(func (param v128) (drop (i32x4.relaxed_trunc_f32x4_s (local.get 0))))",
    ] {
        run_wat(&module(refused), &[]).assert_blocked("cannot be compiled");
    }
}

#[test]
fn random_bytes_come_in_any_amount_up_to_the_output_limit() {
    let asking = |length| {
        let module = format!(
            r#"(module (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
                (memory (export "memory") 100)
                (func (export "_start") (if (call $random (i32.const 0) (i32.const {length})) (then unreachable))))"#
        );
        run_wat(&module, &[])
    };
    asking(100_000).assert_pass();
    asking(6_000_000).assert_blocked("exceeds limit");
}

#[test]
fn a_text_too_large_to_hand_over_names_the_limit() {
    let lines = format!("limits.output = '1MiB'\nconfig.deny = '{}'", "x".repeat(1_100_000));
    World::new().probe(&lines, &bash("ls")).assert_blocked("more than its 1.0 MiB of output at once (`limits.output`)");
}

#[test]
fn output_is_limited() {
    for flood in ["'flood-stdout'", "'flood-stderr'", "'flood-effects'"] {
        let reply = act(flood, "limits.output = '64KiB'\nlimits.fuel = 5_000_000");
        reply.assert_blocked("64.0 KiB of output");
        assert!(reply.stderr.len() < 10_000);
    }
}

#[test]
fn handles_are_limited() {
    let world = World::new();
    world.write("a.txt", "");
    world.probe("config.acts = [['hold-files', 'a.txt']]\ngrant.read = ['.']", &bash("ls")).assert_blocked("handles");
}

#[test]
fn a_trap_shows_what_the_guest_said() {
    act("'panic'", "").assert_blocked("crashed").assert_blocked("the guest gave up");
}

#[test]
fn the_hooks_after_one_that_timed_out_still_run() {
    let sleeper = probe("sleeper", "on-error = 'warn'\nlimits.time = '50ms'\nconfig.acts = [['sleep', '3600000']]");
    let reply = World::new().configure(&(sleeper + &probe("guard", "config.deny = 'no'"))).run(&bash("ls"));
    assert_contains(&reply.assert_blocked("[guard] no").message(), "[sleeper] failed");
}

#[test]
fn a_failure_blocks_guarded_actions_and_nothing_else() {
    let world = World::new();
    for event in events::all() {
        let reply = world.probe("config.fail = 'broken'", &event);
        match event["hook_event_name"].as_str().unwrap() {
            "PermissionRequest" => assert_eq!(reply.specific("decision")["behavior"], "deny"),
            "PreToolUse" | "PreSkillShellCommand" | "UserPromptSubmit" | "UserPromptExpansion" => {
                reply.assert_blocked("[probe] failed: broken");
            }
            _ => _ = reply.assert_notice("[probe] failed: broken"),
        }
    }
    world.probe("config.fail = 'broken'\non-error = 'warn'", &bash("ls")).assert_notice("[probe] failed: broken");
}
