//! `hookcell allow` answers a refusal with the narrowest line, in the right file.

use crate::harness::events::bash;
use crate::harness::guests::probe;
use crate::harness::native::{SECRET, USER_CONFIG};
use crate::harness::{Reply, World, assert_contains, feed};

const KEY_READER: &str = "[hooks.key]\ncommand = 'cat ~/.ssh/id_rsa; true'\n";

/// Runs `script` as the adopted hook `name`.
fn confined(world: &World, name: &str, script: &str) -> Reply {
    let arguments = ["confine", "--name", name, "--", "sh", "-c", script];
    feed(&mut world.hookcell_command(&arguments), &world.payload(&bash("ls")))
}

#[test]
fn it_grants_what_was_refused_and_no_more() {
    let world = World::with_secret();
    assert_contains(&world.hookcell(&["allow"]).assert_success().stdout, "No refusal");
    world.write("~/.ssh/id_ed25519", "other");
    confined(&world, "key", "cat ~/.ssh/id_rsa").assert_asks("hookcell allow key");
    world.hookcell(&["allow"]).assert_error("--yes");
    assert_contains(&world.hookcell(&["allow", "--yes"]).assert_success().stdout, "holds secrets");
    assert_eq!(world.read(USER_CONFIG).trim(), "[adopted.key]\n\n[adopted.key.grant]\nread = [\"~/.ssh/id_rsa\"]");
    assert_eq!(confined(&world, "key", "cat ~/.ssh/id_rsa").stdout, SECRET);
    assert_contains(&world.hookcell(&["allow", "--yes"]).stdout, "has that already");
    confined(&world, "key", "cat ~/.ssh/id_ed25519").assert_asks("id_ed25519");
}

#[test]
fn a_refusal_can_be_accepted_and_a_hook_can_be_freed() {
    let (world, script) = (World::new(), "echo 2>/dev/null >> ~/.bashrc; true");
    world.write("~/.bashrc", "");
    confined(&world, "rc", script).assert_asks("protected");
    world.hookcell(&["allow", "--yes"]).assert_error("no grant allows that");
    world.hookcell(&["allow", "--refuse", "--yes"]).assert_success();
    confined(&world, "rc", script).assert_pass();
    assert_eq!(world.read("~/.bashrc"), "");
    world.hookcell(&["allow", "rc", "--unconfined", "--yes"]).assert_success();
    confined(&world, "rc", script).assert_pass();
    assert_eq!(world.read("~/.bashrc"), "\n");
}

#[test]
fn several_refused_hooks_are_answered_one_at_a_time() {
    let world = World::with_secret();
    for name in ["first", "second"] {
        confined(&world, name, "cat ~/.ssh/id_rsa");
    }
    assert_contains(&world.hookcell(&["allow", "--yes"]).stdout, "refused too: hookcell allow first");
    assert!(!world.read(USER_CONFIG).contains("first"));
    assert!(!world.hookcell(&["allow", "--refuse", "--yes"]).assert_success().stdout.contains("refused too"));
    assert_contains(&world.read(USER_CONFIG), "[adopted.first.refuse]");
}

#[test]
fn a_projects_hook_is_granted_in_its_file_which_stays_trusted() {
    let world = World::with_secret();
    world.trust(KEY_READER).run(&bash("ls")).assert_asks("id_rsa");
    world.hookcell(&["allow", "--yes"]).assert_success();
    assert_contains(&world.read("hookcell.toml"), "[hooks.key.grant]");
    world.run(&bash("ls")).assert_pass();
}

#[test]
fn a_plugins_own_refusal_is_granted() {
    let world = World::new();
    world.write("notes/a.txt", "noted");
    world.configure(&probe("probe", "config.acts = [['read', '$PROJECT/notes/a.txt']]"));
    assert_ne!(world.run(&bash("ls")).results(), ["ok noted"]);
    world.hookcell(&["allow", "--yes"]).assert_success();
    assert_eq!(world.run(&bash("ls")).results(), ["ok noted"]);
}

#[test]
fn what_it_cannot_grant_is_explained() {
    let world = World::with_secret();
    world.run_with(&["$GUESTS/probe.wasm", "--config", "acts=[['read', '$HOME/.ssh/id_rsa']]"], &bash("ls"));
    world.hookcell(&["allow", "--yes"]).assert_error("on its command line");
    world.manage(KEY_READER).run(&bash("ls"));
    world.hookcell(&["allow", "--yes"]).assert_error("only the administrator");

    world.manage("[policy]\nunconfined = false\ngrant.read = ['.']");
    confined(&world, "mine", "cat ~/.ssh/id_rsa");
    world.hookcell(&["allow", "--yes"]).assert_error("policy.grant");
    world.manage("[policy]\nunconfined = false");
    world.hookcell(&["allow", "--unconfined", "--yes"]).assert_error("policy.unconfined");
    assert!(!world.path(USER_CONFIG).exists());
}

#[test]
fn the_agent_cannot_run_it() {
    let world = World::with_secret();
    confined(&world, "key", "cat ~/.ssh/id_rsa");
    world.run(&bash("hookcell allow --yes")).assert_blocked("[command-guard]");
    feed(world.hookcell_command(&["allow", "--yes"]).env("CLAUDECODE", "1"), b"").assert_error("only the user");
    assert!(!world.path(USER_CONFIG).exists());
}
