//! A hook with `command` in place of `plugin`.

use serde_json::json;

use crate::harness::events::{bash, with};
use crate::harness::native::{APPROVAL, printing};
use crate::harness::{World, assert_contains};

const GUARD: &str = "[hooks.guard]\ncommand = 'sh hooks/guard.sh'\n";

fn with_script(script: &str) -> World {
    let world = World::with_secret();
    world.configure(GUARD).write("hooks/guard.sh", script);
    world
}

#[test]
fn it_starts_in_the_project_root_and_answers_as_a_plain_program() {
    let world = with_script("grep -q publish || exit 0; echo \"No $TOOL_NAME in $PWD\" >&2; exit 2");
    let in_subfolder = with(bash("npm publish"), json!({ "cwd": world.path("hooks") }));
    world.run(&in_subfolder).assert_blocked(&world.expand("[guard] No Bash in $PROJECT"));
    world.run(&bash("ls")).assert_pass();
    world.write("hooks/guard.sh", "exit 1");
    world.run(&bash("ls")).assert_blocked("failed");
}

#[test]
fn it_is_confined_and_needs_its_powers() {
    let world = with_script("cat ~/.ssh/id_rsa; exit 0");
    world.run(&bash("ls")).assert_asks("hookcell allow guard");
    world.write("hooks/guard.sh", printing(APPROVAL));
    world.run(&bash("ls")).assert_notice("approve");
    world.configure(&format!("{GUARD}grant.powers = ['approve']"));
    assert_eq!(world.run(&bash("ls")).specific("permissionDecision"), "allow");
}

#[test]
fn explain_only_lists_its_writes() {
    let world = with_script("echo > made");
    assert_contains(&world.hookcell(&["explain", "--bash", "ls"]).stdout, "made");
    assert!(!world.path("made").exists());
}

#[test]
fn inspect_shows_the_standard_grants_and_the_rest() {
    let world = with_script("");
    world.configure(&format!("{GUARD}grant = {{ network = true, unconfined = true }}"));
    let shown = world.hookcell(&["inspect", "guard"]).stdout;
    for part in ["sh hooks/guard.sh", "use the network", "all of your rights"] {
        assert_contains(&shown, part);
    }
    world.configure(GUARD);
    assert_contains(&world.hookcell(&["inspect", "guard"]).stdout, "any file but secrets");
}

#[test]
fn a_key_that_means_nothing_for_it_is_an_error() {
    let world = World::new();
    for (line, cause) in [
        ("plugin = './a.wasm'", "keep one"),
        ("args = ['a']", "in that line"),
        ("grant.http = ['https://example.com/']", "network = true"),
        ("grant.detach = true", "background"),
    ] {
        world.configure(&format!("{GUARD}{line}")).run(&bash("ls")).assert_blocked(cause);
    }
}

#[test]
fn a_policy_that_restricts_plugins_must_allow_it() {
    let world = with_script("");
    world.manage("[policy]\nsources = []").run(&bash("ls")).assert_blocked("policy.native");
    world.manage("[policy]\nsources = []\nnative = true").run(&bash("ls")).assert_pass();
    world.manage("[policy]\nnative = true\ngrant = {}").configure(&format!("{GUARD}grant.network = true"));
    world.run(&bash("ls")).assert_blocked("network = true");
}
