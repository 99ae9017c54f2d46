//! What hookcell 0.2.0 built into plugins.

use std::fs;

use hookcell::model::Digest;

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::native::{PROJECT_SETTINGS, USER_CONFIG, USER_SETTINGS};
use crate::harness::{HOOKCELL, World, assert_contains, feed, repository};

fn stored(name: &str) -> String {
    fs::read_to_string(repository().join("tests/stored/adopted-0.2.0").join(name)).unwrap()
}

pub fn as_0_2_left_it() -> World {
    let world = World::new();
    let id = Digest::of(world.project.as_os_str().as_encoded_bytes());
    for (name, path) in [
        ("ledger.json", "~/.local/share/hookcell/adopted/ledger.json"),
        ("trust.json", &format!("~/.local/share/hookcell/trust/{id}.json")),
        ("user-settings.json", USER_SETTINGS),
        ("user-config.toml", USER_CONFIG),
        ("guard.py", "~/.claude/hooks/guard.py"),
        ("project-settings.json", PROJECT_SETTINGS),
        ("project-config.toml", "hookcell.toml"),
        ("style.py", ".claude/hooks/style.py"),
    ] {
        world.write(path, world.expand(&stored(name)).replace("$PROGRAM", HOOKCELL).replace("$ID", id.short()));
    }
    world
}

#[track_caller]
pub fn assert_undone(world: &World) {
    world.hookcell(&["adopt", "--undo"]).assert_success();
    assert_eq!(world.read(USER_SETTINGS), stored("user-settings.before.json"));
    assert_eq!(world.read(PROJECT_SETTINGS), stored("project-settings.before.json"));
    assert!(!world.path("hookcell.toml").exists() && !world.read(USER_CONFIG).contains("[hooks."));
}

#[test]
fn its_files_open_and_can_be_undone() {
    let world = as_0_2_left_it();
    let listed = world.hookcell(&["list"]).stdout;
    assert!(listed.contains("guard.wasm") && listed.contains("style.wasm"), "{listed}");
    assert_undone(&world);
}

#[test]
fn adopting_returns_its_hooks_to_their_entries_with_their_grants() {
    let world = as_0_2_left_it();
    assert_eq!(world.adopt().stdout.matches("Returns").count(), 2);
    assert_eq!(world.read(PROJECT_SETTINGS), stored("project-settings.before.json"));
    let report = world.hookcell(&["doctor"]);
    assert_contains(&report.assert_success().stdout, "adopted: guard, project.project-");
    // The stored entry for stops has a minute, until `install` is run again.
    assert_contains(
        &report.stdout,
        "before its 660s are over\n         Fix: hookcell install\n\nProblems: 0. Warnings: 1.",
    );

    let mut guard = world.hook_command("python3 ~/.claude/hooks/guard.py");
    let reply = feed(guard.env("DEPLOY_TOKEN", "set"), &world.payload(&bash("make deploy")));
    assert_eq!((reply.code, &*reply.stderr), (2, "No deploys.\n"));
    assert_undone(&world);
}

#[test]
fn doctor_flags_a_bash_plugin_and_an_old_script_that_runs_programs() {
    let world = World::new();
    for (language, finding) in [("bash", "command = \"bash /old/guard\""), ("python", "built by hookcell 0.2.0")] {
        let script = format!("language = '{language}'\npath = '/old/guard'\nfiles = {{}}");
        world.write("~/old.wasm", blocker_with(&format!("name = 'old'\nversion = '1'\n[script]\n{script}")));
        world.configure("[hooks.old]\nplugin = '~/old.wasm'\ngrant.exec.ls = ['ls']");
        assert_contains(&world.hookcell(&["doctor"]).stdout, finding);
    }
}
