//! What adopting does to the settings files, and how it is taken back.

use std::fs;

use serde_json::json;

use crate::harness::native::{PROJECT_SETTINGS, USER_SETTINGS, exec_form};
use crate::harness::{HOOKCELL, World, assert_contains, tools};

fn users_settings() -> String {
    format!("{:#}\n", exec_form("PreToolUse", "sh", &["./guard.sh"]))
}

#[test]
fn adopting_twice_changes_nothing_and_undoing_gives_the_bytes_back() {
    let pretty = users_settings();
    let forms = [
        Some(format!("\u{feff}{}", pretty.replace('\n', "\r\n"))),
        Some(pretty.split_whitespace().collect()),
        Some("{\t\"env\": {\"CLAUDE_CODE_SHELL_PREFIX\": \"\\/bin/earlier\"}, \"hooks\": {} }".into()),
        Some(String::new()),
        None,
    ];
    for (before, undo) in forms.iter().flat_map(|it| [(it, &["adopt", "--undo"][..]), (it, &["uninstall"])]) {
        let world = World::new();
        before.iter().for_each(|text| _ = world.write(USER_SETTINGS, text));
        world.adopt();
        let adopted = world.read(USER_SETTINGS);
        assert_contains(&adopted, "hookcell-prefix");
        assert_contains(&world.adopt().stdout, "Nothing to change");
        world.hookcell(&[undo, &["--dry-run"]].concat()).assert_success();
        assert_eq!(world.read(USER_SETTINGS), adopted);
        world.hookcell(undo).assert_success();
        assert_eq!(&fs::read_to_string(world.path(USER_SETTINGS)).ok(), before, "{undo:?}");
    }
}

#[test]
fn undoing_keeps_later_edits_and_an_earlier_install() {
    let world = World::new();
    world.write(USER_SETTINGS, users_settings());
    world.hookcell(&["install"]).assert_success();
    let edit = || world.read(USER_SETTINGS).replacen('{', "{\n  \"model\": \"opus\",", 1);
    let expected = edit();
    world.adopt();
    world.write(USER_SETTINGS, edit());
    world.hookcell(&["adopt", "--undo"]).assert_success();
    assert_eq!(world.read(USER_SETTINGS), expected);
}

#[test]
fn a_dry_run_or_a_missing_yes_changes_nothing() {
    let world = World::new();
    world.write(USER_SETTINGS, users_settings());
    assert_contains(&world.hookcell(&["adopt", "--dry-run"]).assert_success().stdout, "Wrapped     guard");
    assert!(!world.path("~/.local").exists());
    world.hookcell(&["adopt"]).assert_error("--yes");
    assert_eq!(world.read(USER_SETTINGS), users_settings());
}

#[test]
fn no_committed_file_changes() {
    let world = World::new();
    let files = [PROJECT_SETTINGS, ".claude/settings.local.json"];
    files.iter().for_each(|file| _ = world.write(file, users_settings()));
    tools::succeed(world.command("sh").args(["-c", "git init -q && git add -f ."]));
    assert_eq!(world.adopt().stdout.matches("Unconfined").count(), 2);
    world.hookcell(&["adopt", PROJECT_SETTINGS, "--yes"]).assert_error("is committed");
    files.iter().for_each(|file| assert_eq!(world.read(file), users_settings()));
}

#[test]
fn a_hook_that_gemini_has_disabled_is_not_switched_on() {
    let world = World::new();
    let entries = ["./off.sh", "./on.sh"].map(|command| json!({ "type": "command", "command": command }));
    let settings =
        json!({ "hooksConfig": { "disabled": ["./off.sh"] }, "hooks": { "BeforeTool": [{ "hooks": entries }] } });
    world.write("~/.gemini/settings.json", settings.to_string());
    world.adopt();
    let entries = &world.read_json("~/.gemini/settings.json")["hooks"]["BeforeTool"][0]["hooks"];
    assert_eq!(entries[0]["command"], "./off.sh");
    assert_contains(
        entries[1]["command"].as_str().unwrap(),
        &format!("{HOOKCELL} confine --agent gemini --event PreToolUse --name on --"),
    );
}
