//! Hooks that wait overlap, and the answer is the one that running them in turn would give.

use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{World, assert_contains};

fn command(name: &str, line: &str, lines: &str) -> String {
    format!("[hooks.{name}]\ncommand = '''{line}'''\nlimits.time = '45s'\n{lines}\n")
}

/// A shell line that goes on only once `file` exists.
fn after(file: &str, line: &str) -> String {
    format!("until [ -e {file} ]; do sleep 0.01; done; {line}")
}

fn tells(text: &str) -> String {
    format!(r#"echo '{{"systemMessage": "{text}"}}' "#)
}

#[test]
fn eight_hooks_wait_at_once_and_answer_in_their_order() {
    // Each waits for the end of the next, so they end in reverse, and in turn the first never would.
    let hook = |index: usize| {
        command(
            &format!("h{index}"),
            &after(&(index + 1).to_string(), &format!("{}; touch {index}", tells("done"))),
            "",
        )
    };
    let world = World::new();
    world.write("8", "");
    let reply = world.configure(&(0..8).map(hook).collect::<String>()).run(&bash("ls"));
    assert_eq!(reply.message(), (0..8).map(|index| format!("[h{index}] done")).collect::<Vec<_>>().join("\n"));
}

#[test]
fn more_hooks_than_run_at_once_all_run() {
    let hooks: String =
        (0..40).map(|index| command(&format!("h{index}"), &format!("sleep 0.05; {}", tells("done")), "")).collect();
    assert_eq!(World::new().configure(&hooks).run(&bash("ls")).message().matches("done").count(), 40);
}

#[test]
fn a_plugin_that_sleeps_or_runs_a_program_holds_up_no_other() {
    let world = World::new();
    // Its program ends only when the last hook has run.
    world.configure_calls("grant.read = ['.']\ngrant.exec.wait = ['sh', '-c', 'until [ -e ran ]; do sleep 0.01; done']\nlimits.time = '45s'\n", &[&["exec", "wait"]]);
    let sleeper = probe("sleeper", "config.acts = [['sleep', '3000'], ['read', 'ran']]\ngrant.read = ['.']");
    let config = world.read("~/.config/hookcell/hookcell.toml") + &sleeper + &command("last", "echo yes > ran", "");
    let told = world.configure(&config).run(&bash("ls")).message();
    assert_contains(&told, "[caller] ok 0");
    assert_contains(&told, "[sleeper] ok\nok yes");
}

#[test]
fn a_slow_deny_still_comes_first_and_drops_what_ran_meanwhile() {
    let hooks = command("slow", &after("ran", "echo slow no >&2; exit 2"), "")
        + &command("quick", "cat .env; touch ran; echo quick no >&2; exit 2", "once = true")
        + &probe("observer", "on-error = 'warn'\nconfig.tell = 'saw it'");
    let world = World::new();
    world.write(".env", "");
    let reply = world.configure(&hooks).run(&bash("ls"));
    assert_contains(&world.hookcell(&["log"]).stdout, ".env");
    assert_eq!((&*reply.assert_blocked("no").stderr, &*reply.message()), ("[slow] slow no\n", "[observer] saw it"));
    // The hook whose answer was dropped has not used up its one turn.
    world
        .configure(&hooks.replace("echo slow no >&2; exit 2", "true").replace("cat .env;", ""))
        .run(&bash("ls"))
        .assert_blocked("[quick] quick no");
}

#[test]
fn a_guard_behind_slow_hooks_runs_and_spares_the_hooks_after_it() {
    let slow = |name| command(name, "sleep 0.3", "");
    let world = World::new();
    let hooks = slow("one") + &slow("two") + &probe("guard", "config.deny = 'no'") + &command("after", "touch ran", "");
    world.configure(&hooks).run(&bash("ls")).assert_blocked("[guard] no");
    assert!(!world.path("ran").exists());
}

#[test]
fn hooks_that_could_see_each_others_changes_take_turns() {
    let writer = |path: &str, grant: &str| {
        probe("writer", &format!("config.acts = [['sleep', '200'], ['write', '{path}', 'new']]\n{grant}\n"))
    };
    let reader = |path: &str, grant: &str| probe("reader", &format!("config.acts = [['read', '{path}']]\n{grant}\n"));
    for (path, writes, reads) in [
        ("out/file", "grant.write = ['out']", "grant.read = ['.']"),
        ("/state/file", "grant.state = 'shared'", "grant.state = 'shared'"),
    ] {
        let reply = World::new().configure(&(writer(path, writes) + &reader(path, reads))).run(&bash("ls"));
        assert_contains(&reply.message(), "[reader] ok new");
    }
}

#[test]
fn an_unconfined_hook_runs_alone() {
    let (free, write, check) = ("grant.unconfined = true", "sleep 0.2; touch bad", "if [ -e bad ]; then exit 2; fi");
    for (writers, checkers) in [(free, ""), ("", free), (free, free)] {
        let hooks = command("writer", write, writers) + &command("checker", check, checkers);
        World::new().configure(&hooks).run(&bash("ls")).assert_blocked("[checker]");
    }
}

#[test]
fn a_hook_that_does_not_apply_holds_up_no_other() {
    let formatter = command("formatter", "true", "events = ['PostToolUse']\ngrant.write = ['.']");
    let hooks = command("first", &after("ran", "true"), "") + &formatter + &command("last", "touch ran", "");
    World::new().configure(&hooks).run(&bash("ls")).assert_pass();
}

#[test]
fn a_stop_hook_may_take_minutes() {
    let world = World::new();
    let hook = "[hooks.suite]\ncommand = 'echo tests fail >&2; exit 2'\nevents = ['Stop']\nlimits.time = '5m'";
    world.trust(hook).run(&named("Stop")).assert_blocked("tests fail");
}
