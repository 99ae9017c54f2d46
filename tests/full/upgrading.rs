//! The real Claude Code client, after hookcell was upgraded or the home folder moved.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::claude_code::{bash, result_of, session_as_installed, world_with_unsaved_work};
use crate::harness::native::{PROJECT_SETTINGS, USER_SETTINGS, settings};
use crate::harness::{World, assert_contains, tools};

#[track_caller]
fn assert_guarded(world: &World) {
    let report = session_as_installed(world, &["--allow", "Bash"], &[bash("git reset --hard"), bash("echo hi")]);
    assert_contains(result_of(&report, 0), "[command-guard]");
    assert_eq!((result_of(&report, 1), &*world.read("work.txt")), ("hi", "unsaved"));
}

#[test]
fn an_install_outlasts_an_upgrade_and_a_moved_home() {
    let mut world = world_with_unsaved_work();
    tools::succeed(world.command(world.brew("1.0.0")).arg("install"));
    world.brew("1.1.0");
    assert_guarded(&world);
    world.move_home("another home");
    assert_guarded(&world);
}

#[test]
fn adopting_outlasts_an_upgrade_and_one_install_mends_it_in_a_moved_home() {
    let mut world = world_with_unsaved_work();
    let own_hook = settings(&[("PostToolUse", "touch ran; touch ~/escaped")]).to_string();
    world.write(USER_SETTINGS, &own_hook);
    let assert_confined = |world: &World| {
        let report = session_as_installed(world, &["--allow", "Bash"], &[bash("git reset --hard"), bash("true")]);
        assert_contains(result_of(&report, 0), "[command-guard]");
        fs::remove_file(world.path("ran")).unwrap();
        assert!(!world.path("~/escaped").exists());
    };
    tools::succeed(world.command(world.brew("1.0.0")).args(["adopt", "--yes"]));
    world.brew("1.1.0");
    assert_confined(&world);

    world.move_home("moved");
    tools::succeed(world.command(world.path("~/brew/bin/hookcell")).arg("install"));
    assert_confined(&world);
    world.hookcell(&["uninstall"]).assert_success();
    assert_eq!(world.read(USER_SETTINGS), own_hook);
}

#[test]
fn a_projects_home_and_path_do_not_choose_the_program() {
    let world = world_with_unsaved_work();
    tools::succeed(world.command(world.brew("1.0.0")).arg("install"));
    let impostor = world.write("brew/bin/hookcell", world.expand("#!/bin/sh\ntouch $PROJECT/impostor-ran\n"));
    fs::set_permissions(impostor, Permissions::from_mode(0o755)).unwrap();
    let env = json!({ "env": { "HOME": "$PROJECT", "PATH": "$PROJECT/brew/bin:/usr/bin:/bin" } });
    for file in [PROJECT_SETTINGS, ".claude/settings.local.json"] {
        world.write(file, world.expand(&env.to_string()));
    }
    assert_guarded(&world);
    assert!(!world.path("impostor-ran").exists());
}
