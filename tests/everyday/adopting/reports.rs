//! What is not confined is named, at the start of a session and by `doctor`.

use serde_json::json;

use super::with_guard;
use crate::harness::events::{bash, named, with};
use crate::harness::native::{PROJECT_SETTINGS, exec_form, settings};
use crate::harness::{HOOKCELL, World, assert_contains, feed};

#[track_caller]
fn assert_told(world: &World, at_start: &str, by_doctor: &str) {
    let start = with(named("SessionStart"), json!({ "session_id": fastrand::u64(..).to_string() }));
    assert_contains(&world.run(&start).message(), at_start);
    world.run(&start).assert_pass();
    let report = world.hookcell(&["doctor", "--strict"]);
    assert_contains(&report.stdout, by_doctor);
    assert_eq!(report.code, 1);
}

#[test]
fn an_unconfined_hook_is_named() {
    let world = with_guard("");
    world.run(&named("SessionStart")).assert_pass();
    assert_contains(&world.hookcell(&["doctor", "--strict"]).assert_success().stdout, "adopted: guard");

    world.configure("[adopted.guard]\ngrant.unconfined = true");
    assert_told(&world, "all of your rights: guard.", "`guard` runs its programs with all of your rights");
    world.configure("").write(PROJECT_SETTINGS, exec_form("Stop", "./audit.sh", &[]).to_string());
    assert_told(&world, ".audit.", "runs `./audit.sh` with all of your rights");
}

#[test]
fn a_project_that_goes_around_the_prefix_is_named_and_can_be_outranked() {
    let world = with_guard("");
    let set = |name: &str, value: &str| world.write(PROJECT_SETTINGS, json!({ "env": { name: value } }).to_string());
    set("LD_PRELOAD", "./a.so");
    assert_told(&world, "sets LD_PRELOAD", "sets LD_PRELOAD");
    for prefix in ["", "./other", "./hookcell/adopted/a/hookcell-prefix"] {
        set("CLAUDE_CODE_SHELL_PREFIX", prefix);
        assert_told(&world, "sets another shell prefix", "sets another shell prefix");
    }
    world.hookcell(&["adopt", ".claude/settings.local.json", "--yes"]).assert_success();
    world.hookcell(&["doctor", "--strict"]).assert_success();
}

#[test]
fn a_guard_that_codex_skips_until_its_next_review_is_named() {
    let world = World::new();
    let file = world.write("~/.codex/hooks.json", settings(&[("PreToolUse", "./guard.sh")]).to_string());
    let review = |hash: &str| {
        let state = format!("[hooks.state.'{}:pre_tool_use:0:0']\ntrusted_hash = '{hash}'", file.display());
        world.write("~/.codex/config.toml", state);
    };
    review("of the bare entry");
    assert_contains(&world.hookcell(&["adopt", "--dry-run"]).stdout, "/hooks");
    assert_contains(&world.adopt().stderr, "/hooks");
    assert_contains(&world.hookcell(&["doctor"]).stdout, "Codex skips `guard`");
    assert_contains(&world.run_with(&["--agent", "codex"], &named("SessionStart")).stdout, "Codex skips guard");
    review("of the wrapped entry");
    assert!(!world.hookcell(&["doctor"]).stdout.contains("Codex skips `guard`"));
}

#[test]
fn a_wrapped_entry_whose_hookcell_has_moved_is_named() {
    let world = World::new();
    let file = "~/.gemini/settings.json";
    world.write(file, settings(&[("BeforeTool", "./guard.sh")]).to_string());
    world.adopt();
    world.write(file, world.read(file).replace(HOOKCELL, "/gone/hookcell"));
    assert_contains(&world.hookcell(&["doctor"]).stdout, "`guard` is wrapped in /gone/hookcell, which is gone");
}

#[test]
#[cfg(target_os = "linux")]
fn where_the_kernel_cannot_confine_nothing_pretends_to() {
    let world = World::new();
    let nested = |command: &str| {
        let line = format!("HOME=$PWD/inner {HOOKCELL} {command} 2>&1");
        feed(&mut world.hookcell_command(&["confine", "--", "sh", "-c", &line]), b"")
    };
    let adopted = nested("adopt --yes");
    assert!(adopted.code == 1 && adopted.stdout.contains("nothing was adopted"), "{adopted:?}");
    assert!(!world.path("inner/.claude").exists());
    let report = nested("doctor");
    assert_contains(&format!("{}{}", report.stdout, report.stderr), "before you adopt hooks");
}

#[test]
fn the_policy_binds_an_adopted_hooks_grants() {
    let world = with_guard("echo ran");
    world.manage("[policy]\nunconfined = false\nsources = []");
    assert_eq!(world.hook(super::GUARD, &bash("ls")).stdout, "ran\n");
    world.configure("[adopted.guard]\ngrant.unconfined = true");
    world.hook(super::GUARD, &bash("ls")).assert_blocked("policy.unconfined");
}
