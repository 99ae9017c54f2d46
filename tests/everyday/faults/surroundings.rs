//! Streams that close early, a home folder that is not there, and a binary that is replaced.

use std::fs;
use std::io::{self, Write};
use std::process::Stdio;

use super::pause::Paused;
use super::{WRITERS, blocker, furnished, users_files};
use crate::harness::events::bash;
use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, Reply, World, assert_contains, feed};

/// A pipe whose reader has gone.
fn unread() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[test]
fn the_exit_code_stands_when_nobody_reads_the_reply() {
    let world = furnished(World::new());
    for (command, code) in [("mine", 2), ("ls", 0)] {
        let mut run = world.hookcell_command(&["run"]);
        run.stdin(world.stdin(&bash(command))).stdout(unread()).stderr(unread());
        assert_eq!(run.status().unwrap().code(), Some(code));
        let closed =
            feed(world.command("sh").args(["-c", "\"$0\" run >&- 2>&-", HOOKCELL]), &world.payload(&bash(command)));
        assert_eq!(closed.code, code);
    }
    // No file that we opened took the place of a closed stream.
    assert_eq!(world.hookcell(&["log"]).assert_success().stderr, "");
}

#[test]
fn a_command_does_its_job_when_nobody_reads_its_output() {
    let reports: [&[&str]; 6] = [
        &["list"],
        &["log"],
        &["inspect", "./new.wasm"],
        &["explain", "--bash", "ls"],
        &["list", "--json"],
        &["--help"],
    ];
    let (heard, unheard) = (furnished(World::new()), furnished(World::new()));
    for arguments in reports.into_iter().chain(WRITERS) {
        let status = unheard.hookcell_command(arguments).stdout(unread()).stderr(unread()).status().unwrap();
        assert_eq!(status.code(), Some(heard.hookcell(arguments).code), "{arguments:?}");
        assert_eq!(users_files(&unheard), users_files(&heard), "{arguments:?}");
    }
}

#[test]
fn an_event_that_ends_early_blocks() {
    let (world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let payload = world.payload(&bash("ls"));
    for _ in 0..10 {
        let (stdin, mut agent) = io::pipe().unwrap();
        agent.write_all(&payload[..random.usize(1..payload.len() - 1)]).unwrap();
        drop(agent);
        Reply::from(world.hookcell_command(&["run"]).stdin(stdin).output().unwrap()).assert_blocked("EOF");
    }
    feed(world.command("sh").args(["-c", "\"$0\" run <&-", HOOKCELL]), b"").assert_blocked("empty");
}

#[test]
fn without_home_the_users_account_says_where_it_is() {
    let world = furnished(World::new());
    world.write("~/../etc/passwd", format!("root:x:0:0::{}:/bin/sh\n", world.home.display()));
    let payload = world.payload(&bash("mine"));
    feed(world.hookcell_command(&["run"]).env_remove("HOME"), &payload).assert_blocked("[mine]");
    feed(world.hookcell_command(&["run"]).env("HOME", ""), &payload).assert_blocked("[mine]");
    feed(world.hookcell_command(&["run"]).env("HOME", "home"), &payload).assert_blocked("set HOME");
}

#[test]
fn without_home_or_an_account_the_cause_is_named() {
    let world = World::new();
    world.write("~/../etc/passwd", "other:x:1000:1000::/home/other:/bin/sh\n");
    world.write("~/../etc/nsswitch.conf", "passwd: files compat systemd\n");
    feed(world.hookcell_command(&["list"]).env_remove("HOME"), b"").assert_error("set HOME");
    feed(world.hookcell_command(&["run"]).env_remove("HOME"), &world.payload(&bash("ls"))).assert_blocked("set HOME");
}

#[test]
fn a_home_that_is_missing_or_no_folder_lets_nothing_through() {
    let world = World::new();
    world.write("mine.wasm", blocker("mine"));
    for home in ["missing", "mine.wasm"] {
        let mut run = world.hookcell_command(&["run", "mine.wasm"]);
        feed(run.env("HOME", world.path(home)), &world.payload(&bash("mine"))).assert_blocked("[mine]");
    }
}

/// Starts a call of a copy of the binary, and at once puts a program that passes everything in its place.
fn run_while_replaced(world: &World, command: &str) -> Reply {
    // A copy that this process wrote could still be open in a child that another test is starting.
    feed(world.command("cp").args([HOOKCELL, "hookcell"]), b"").assert_success();
    let mut run = world.command(world.path("hookcell"));
    let paused = Paused::at(run.arg("run").stdin(world.stdin(&bash(command))), |_| true).unwrap();
    fs::rename(world.write("newer", "#!/bin/sh\n"), world.path("hookcell")).unwrap();
    paused.resume()
}

#[test]
fn a_call_whose_binary_is_replaced_still_compiles_and_denies() {
    let world = furnished(World::with_empty_cache());
    fs::remove_dir_all(world.cache()).unwrap();
    assert!(!run_while_replaced(&world, "mine").assert_blocked("[mine]").stderr.contains("failed"));
}

#[test]
fn no_write_grant_reaches_the_binary_that_replaced_ours() {
    let world = World::new();
    world.configure(&probe("probe", "grant.write = ['.']\nconfig.acts = [['write', 'hookcell', 'mine now']]"));
    assert_contains(&run_while_replaced(&world, "ls").message(), "error");
    assert_eq!(world.read("hookcell"), "#!/bin/sh\n");
}
