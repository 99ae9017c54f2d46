//! `install` and `uninstall` edit the agent's settings and lose nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::Value;

use crate::harness::events::bash;
use crate::harness::{HOOKCELL, World, assert_contains, feed};

const SETTINGS: &str = "~/.claude/settings.json";
const THEIRS: &str = r#"{
    "model": "opus",
    "env": {"Z": "1.50", "A": "é"},
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "hookcell run ./mine.wasm"}]}
        ]
    },
    "cleanupPeriodDays": 1e2
}
"#;

fn settings(world: &World, path: &str) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}

#[test]
fn every_harmless_event_is_registered_and_guarded_ones_fail_closed() {
    let world = World::with_empty_cache();
    world.hookcell(&["install"]).assert_success();
    let hooks = &settings(&world, SETTINGS)["hooks"];
    let entry = |event: &str| &hooks[event][0]["hooks"][0];
    for guarded in
        ["PreToolUse", "PermissionRequest", "PreSkillShellCommand", "UserPromptSubmit", "UserPromptExpansion"]
    {
        assert_eq!(entry(guarded)["onFailure"], "block");
    }
    assert_eq!((entry("Stop").get("onFailure"), &entry("SessionEnd")["timeout"]), (None, &60.into()));
    assert_eq!(entry("Stop")["timeout"], 660);
    assert_eq!(
        (hooks.as_object().unwrap().len(), hooks.get("WorktreeCreate"), hooks.get("MessageDisplay")),
        (32, None, None)
    );
    assert!(
        fs::read_dir(world.cache()).unwrap().any(|entry| entry.unwrap().path().extension() == Some("cwasm".as_ref()))
    );
}

#[test]
fn installing_twice_and_uninstalling_gives_back_every_byte() {
    let minified = serde_json::from_str::<Value>(THEIRS).unwrap().to_string();
    for theirs in [
        THEIRS,
        &THEIRS.replace('\n', "\r\n"),
        &THEIRS.replace("    ", "\t"),
        &THEIRS.replace('\n', ""),
        &format!("\u{feff}{THEIRS}"),
        &minified,
        r#"{"model":"opus"}"#,
        "{\n  \"model\": \"opus\"\n}\n",
        "{ }",
        "",
        " \n",
    ] {
        let world = World::new();
        world.write(SETTINGS, theirs);
        world.hookcell(&["install"]).assert_success();
        let once = world.read(SETTINGS);
        assert_contains(&world.hookcell(&["install"]).stdout, "Already installed");
        assert_eq!(world.read(SETTINGS), once);
        world.hookcell(&["uninstall"]).assert_success();
        assert_eq!(world.read(SETTINGS), theirs);
    }
}

#[test]
fn a_moved_binary_replaces_its_old_entries_and_runs_from_a_path_with_spaces() {
    let world = World::new();
    world.hookcell(&["install", "--scope", "local"]).assert_success();
    let moved = world.path("~/my 'own' $tools/hookcell");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    fs::hard_link(HOOKCELL, &moved).unwrap();
    feed(world.command(moved).args(["install", "--scope", "local"]), b"").assert_success();

    let groups = &settings(&world, ".claude/settings.local.json")["hooks"]["PreToolUse"];
    assert_eq!(groups.as_array().unwrap().len(), 1);
    let command = groups[0]["hooks"][0]["command"].as_str().unwrap();
    assert_contains(command, "tools/hookcell");
    feed(world.command("sh").args(["-c", command]), &world.payload(&bash("git reset --hard")))
        .assert_blocked("[command-guard]");
    assert!(!world.path(SETTINGS).exists());
}

#[test]
fn a_linked_file_stays_a_link_with_its_mode() {
    let world = World::new();
    let target = world.write("~/dotfiles/settings.json", "{}");
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(world.path("~/.claude")).unwrap();
    symlink("../dotfiles/settings.json", world.path(SETTINGS)).unwrap();
    world.hookcell(&["install"]).assert_success();
    assert!(world.path(SETTINGS).is_symlink());
    assert_eq!(target.metadata().unwrap().mode() & 0o777, 0o640);
    assert_contains(&world.read("~/dotfiles/settings.json"), "run --event PreToolUse");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    for (broken, cause) in [
        ("{\n  \"a\": 1,\n}", "line 3"),
        ("{\n  // note\n}", "line 2"),
        ("[]", "not valid"),
        ("{\"hooks\": []}", "not an object"),
    ] {
        let world = World::new();
        world.write(SETTINGS, broken);
        world.hookcell(&["install"]).assert_error(cause);
        assert_eq!(world.read(SETTINGS), broken);
    }
}

#[test]
fn a_dry_run_a_broken_config_or_a_needless_uninstall_writes_nothing() {
    let world = World::new();
    assert_contains(&world.hookcell(&["install", "--dry-run"]).stdout, "run --event PreToolUse");
    world.hookcell(&["uninstall"]).assert_success();
    world.configure("[hooks.gone]\nplugin = 'gone.wasm'").hookcell(&["install"]).assert_error("gone.wasm");
    assert!(!world.path(SETTINGS).exists());
}

#[test]
fn of_two_hooks_keys_the_one_that_the_agent_reads_gets_the_entries() {
    let world = World::new();
    world.write(SETTINGS, r#"{"hooks": {"Stop": []}, "hooks": {"Setup": []}}"#);
    world.hookcell(&["install"]).assert_success();
    assert_eq!(settings(&world, SETTINGS)["hooks"].as_object().unwrap().len(), 32);
}

#[test]
fn a_value_for_which_the_agent_drops_the_file_is_named() {
    let world = World::new();
    world.write(SETTINGS, r#"{"model": 5}"#);
    assert_contains(&world.hookcell(&["install"]).stderr, "`/model` is not a string");
}
