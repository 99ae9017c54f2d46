//! The process is killed around each of its writes, and at seeded other points. `KILL_POINTS=N` tries more.

use std::path::PathBuf;
use std::process::Command;

use super::pause::Paused;
use super::{SETTINGS, WRITERS, assert_guarded, blocker, drafts, furnished, users_files};
use crate::adopting::migration::{as_0_2_left_it, assert_undone};
use crate::harness::events::bash;
use crate::harness::guests::probe;
use crate::harness::native::exec_form;
use crate::harness::{World, feed};

const SEEDED_POINTS: usize = 3;

/// For each point, kills `command` there in a new world, and hands that world to `check`.
fn kill_at_each_point(make: impl Fn() -> World, command: impl Fn(&World) -> Command, check: impl Fn(&World)) {
    let mut calls = Vec::new();
    Paused::at(&mut command(&make()), |number| {
        calls.push(number);
        false
    });
    let count = std::env::var("KILL_POINTS").map_or(SEEDED_POINTS, |count| count.parse().unwrap());
    let seeded = fastrand::Rng::with_seed(1).choose_multiple(0..calls.len(), count);
    let is_chosen = |point: &usize| {
        // A draft is renamed right after its `fsync`.
        let around = &calls[point.saturating_sub(2)..=*point];
        matches!(around, [_, _, libc::SYS_fsync] | [libc::SYS_fsync, _, _]) && point % 2 == 1
            || calls[*point] == libc::SYS_pwrite64
            || seeded.contains(point)
    };
    for point in (0..calls.len()).filter(is_chosen) {
        println!("killed at point {point}, in system call {}", calls[point]);
        // Counted by kind, since the number of reads from a pipe differs from run to run.
        let earlier = calls[..point].iter().filter(|&&call| call == calls[point]).count();
        let (world, mut passed) = (make(), 0..);
        let is_there = |call| call == calls[point] && passed.next() == Some(earlier);
        if let Some(paused) = Paused::at(&mut command(&world), is_there) {
            paused.kill();
        }
        check(&world);
    }
}

fn run(world: &World, command: &str) -> Command {
    let mut run = world.hookcell_command(&["run"]);
    run.stdin(world.stdin(&bash(command)));
    run
}

#[test]
fn a_killed_command_leaves_each_file_old_or_new_and_can_be_repeated() {
    for arguments in WRITERS {
        let make = || furnished(World::new());
        let world = make();
        let before = users_files(&world);
        world.hookcell(arguments).assert_success();
        let after = users_files(&world);
        let check = |world: &World| {
            let left = users_files(world);
            assert!(left == before || left == after, "{arguments:?} left {left:#?}");
            assert_guarded(|event| world.run(event));
            let again = world.hookcell(arguments);
            assert!(again.code == 0 || arguments[0] == "remove" && left == after, "{again:?}");
            assert_eq!((users_files(world), drafts(&world.home)), (after.clone(), Vec::new()), "{arguments:?}");
        };
        kill_at_each_point(make, |world| world.hookcell_command(arguments), check);
    }
}

#[test]
fn a_killed_adopt_leaves_every_hook_running_and_can_be_repeated_and_undone() {
    let before = exec_form("PreToolUse", "sh", &["-c", "exit 2"]).to_string();
    let make = || {
        let world = World::new();
        world.write(SETTINGS, &before);
        world
    };
    let check = |world: &World| {
        let settings = world.read_json(SETTINGS);
        let groups = settings["hooks"]["PreToolUse"].as_array().unwrap();
        let entry = groups.iter().map(|group| &group["hooks"][0]).find(|entry| entry["args"].is_array()).unwrap();
        let mut guard = world.command(entry["command"].as_str().unwrap());
        guard.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        assert_eq!(feed(&mut guard, &world.payload(&bash("ls"))).code, 2);
        if settings["env"].is_object() {
            assert_eq!(world.hook("exit 2", &bash("ls")).code, 2);
        }
        world.adopt();
        world.hookcell(&["adopt", "--undo"]).assert_success();
        assert_eq!(world.read(SETTINGS), before);
    };
    kill_at_each_point(make, |world| world.hookcell_command(&["adopt", "--yes"]), check);
}

#[test]
fn a_killed_undo_is_finished_by_the_next() {
    let before = exec_form("PreToolUse", "sh", &["-c", "exit 2"]).to_string();
    let make = || {
        let world = World::new();
        world.write(SETTINGS, &before);
        world.adopt();
        world
    };
    let check = |world: &World| {
        world.hookcell(&["adopt", "--undo"]).assert_success();
        assert_eq!((world.read(SETTINGS), drafts(&world.home)), (before.clone(), Vec::new()));
    };
    kill_at_each_point(make, |world| world.hookcell_command(&["adopt", "--undo"]), check);
}

#[test]
fn a_killed_return_of_built_hooks_is_finished_by_the_next() {
    for arguments in [["adopt", "--undo"], ["adopt", "--yes"]] {
        let check = |world: &World| {
            world.hookcell(&arguments).assert_success();
            assert_undone(world);
            assert_eq!(drafts(&world.home), Vec::<PathBuf>::new());
        };
        kill_at_each_point(as_0_2_left_it, |world| world.hookcell_command(&arguments), check);
    }
}

#[test]
fn a_killed_compile_leaves_no_draft_once_the_next_is_done() {
    let make = || {
        let world = World::with_empty_cache();
        world.write("~/mine.wasm", blocker("mine"));
        world.configure("[hooks]\ncommand-guard.mode = 'off'\nsecret-guard.mode = 'off'\nmine.plugin = '~/mine.wasm'");
        world
    };
    let check = |world: &World| {
        assert!(!world.run(&bash("mine")).assert_blocked("[mine]").stderr.contains("failed"));
        assert!(drafts(&world.home).is_empty());
    };
    kill_at_each_point(make, |world| run(world, "mine"), check);
}

#[test]
fn a_draft_that_is_still_being_written_is_left_alone() {
    let world = furnished(World::new());
    let first = Paused::at(&mut world.hookcell_command(&["install"]), |call| {
        call == libc::SYS_fsync && !drafts(&world.path("~/.claude")).is_empty()
    });
    world.hookcell(&["install"]).assert_success();
    first.unwrap().resume().assert_success();
}

#[test]
fn a_killed_call_neither_loses_nor_tears_a_plugins_state() {
    let make = || {
        let world = World::new();
        world.configure("[hooks.limit]\nplugin = 'builtin:rate-limit'\ngrant.state = true\nconfig.calls = 2");
        world.run(&bash("ls")).assert_pass();
        world
    };
    let check = |world: &World| {
        // The killed call has used up the second turn, or left it to this one.
        world.run(&bash("ls"));
        world.run(&bash("ls")).assert_blocked("limited to 2 calls");
    };
    kill_at_each_point(make, |world| run(world, "ls"), check);
}

#[test]
fn a_hook_that_runs_once_has_not_had_its_turn_if_it_was_killed() {
    let world = World::new();
    let acts = "config.acts = [['write', 'out/started', '']]\ngrant.write = ['out']";
    world.configure(&probe("first", &format!("once = true\nconfig.deny = 'read the rules'\n{acts}")));
    Paused::at(&mut run(&world, "ls"), |_| world.path("out/started").exists()).unwrap().kill();
    world.run(&bash("ls")).assert_blocked("read the rules");
    world.run(&bash("ls")).assert_pass();
}
