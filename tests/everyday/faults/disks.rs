//! Folders that are full, read-only or gone.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;

use super::{DATA, WRITERS, assert_guarded, drafts, furnished, users_files};
use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, Reply, World, assert_contains, feed};

/// Moves the folder `$0` to a small disk, and fills that.
const FULL: &str = r#"cd "$0" && mount -t tmpfs -o size=4m tmpfs "$0" && cp -a . "$0" && ! cat /dev/zero >"$0/filler""#;
const READ_ONLY: &str = r#"mount --bind "$0" "$0" && mount -o remount,bind,ro "$0""#;
const FAULTS: [(&str, &str); 2] = [(FULL, "No space left"), (READ_ONLY, "Read-only file system")];

/// A world as it looks in a mount namespace of its own, which lasts as long as its holder.
struct Mounted<'a> {
    world: &'a World,
    holder: Child,
}

impl<'a> Mounted<'a> {
    fn new(world: &'a World, script: &str, folder: &str) -> Self {
        let mut unshare = world.command("unshare");
        unshare.args(["--mount", "--map-root-user", "sh", "-c", &format!("{script} && echo mounted && read end")]);
        let piped = unshare.arg(world.path(folder)).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut holder = piped.spawn().unwrap();
        let said = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        assert!(said.is_some(), "this failed: {script}");
        Self { world, holder }
    }

    fn execute(&self, program: &str, arguments: &[&str], input: &[u8]) -> Reply {
        let mut nsenter = self.world.command("nsenter");
        nsenter.args(["--mount", "--user", "--preserve-credentials", "--target", &self.holder.id().to_string()]);
        nsenter.args(["sh", "-c", r#"cd "$0" && exec "$@""#]).arg(&self.world.project);
        feed(nsenter.arg(program).args(arguments), input)
    }

    fn run(&self, event: &Value) -> Reply {
        self.execute(HOOKCELL, &["run"], &self.world.payload(event))
    }

    /// The same world, for looking at its files from outside.
    fn files(&self) -> World {
        let inside = |path: &std::path::Path| format!("/proc/{}/root{}", self.holder.id(), path.display()).into();
        World { home: inside(&self.world.home), project: inside(&self.world.project), ..World::with_empty_cache() }
    }
}

impl Drop for Mounted<'_> {
    fn drop(&mut self) {
        // This closes its stdin first.
        self.holder.wait().unwrap();
    }
}

#[test]
fn a_command_that_cannot_write_says_why_and_changes_nothing() {
    let world = furnished(World::new());
    for (script, cause) in FAULTS {
        let mounted = Mounted::new(&world, script, "~/");
        let before = users_files(&mounted.files());
        for arguments in WRITERS {
            mounted.execute(HOOKCELL, arguments, b"").assert_error(cause);
            assert_eq!((users_files(&mounted.files()), drafts(&mounted.files().home)), (before.clone(), Vec::new()));
        }
        assert_guarded(|event| mounted.run(event));
    }
}

#[test]
fn a_cache_that_is_mounted_noexec_still_saves_compiling() {
    let world = furnished(World::with_empty_cache());
    let mounted = Mounted::new(&world, r#"mount -t tmpfs -o noexec,mode=700 tmpfs "$0""#, "~/.cache/hookcell");
    let entries = || {
        assert_guarded(|event| mounted.run(event));
        mounted.execute("sh", &["-c", "ls -i ~/.cache/hookcell/*.cwasm"], b"").assert_success().stdout.clone()
    };
    assert_eq!(entries(), entries());
}

#[test]
fn verdicts_stand_when_the_cache_or_the_log_cannot_be_written() {
    let world = furnished(World::with_empty_cache());
    assert_guarded(|event| world.run(event));
    fs::remove_dir_all(world.cache()).unwrap();
    for (script, _) in FAULTS {
        for folder in ["~/.cache", DATA] {
            let mounted = Mounted::new(&world, script, folder);
            assert_guarded(|event| mounted.run(event));
            assert!(drafts(&mounted.files().home).is_empty());
            let _ = fs::remove_dir_all(world.cache());
        }
    }
}

#[test]
fn a_guard_that_cannot_keep_its_state_blocks_and_a_stop_is_not_held() {
    let world = World::new();
    let limit = "[hooks.limit]\nplugin = 'builtin:rate-limit'\ngrant.state = true\n";
    world.configure(&(probe("nag", "events = ['Stop']\nconfig.deny = 'go on'") + limit));
    fs::create_dir_all(world.path(DATA)).unwrap();
    for (script, cause) in FAULTS {
        let mounted = Mounted::new(&world, script, DATA);
        mounted.run(&bash("ls")).assert_blocked(cause);
        mounted.run(&named("Stop")).assert_notice(cause);
    }
    world.run(&bash("ls")).assert_pass();
}

#[test]
fn without_the_data_folder_a_pinned_hook_still_guards_and_a_project_asks_for_trust() {
    let world = furnished(World::new());
    fs::remove_dir_all(world.path(DATA)).unwrap();
    assert_contains(&world.run(&bash("mine")).assert_blocked("[mine]").message(), "`hookcell trust`");
    world.hookcell(&["trust", "--yes"]).assert_success();
    assert_guarded(|event| world.run(event));
}
