//! `explain` shows what `run` would do, and does none of it.

use crate::harness::guests::probe;
use crate::harness::{World, assert_contains, events, feed};

#[test]
fn it_shows_each_hooks_verdict_cost_and_refusals() {
    let world = World::new();
    let hooks = [
        ("nosy", "config.acts = [['read', 'notes.txt']]"),
        ("late", "events = ['Stop']"),
        ("strict", "config.deny = 'no'"),
    ];
    world.configure(&hooks.map(|(name, lines)| probe(name, lines)).concat());
    let report = world.hookcell(&["explain", "--bash", "ls"]);
    for part in [
        "fuel",
        "add `read = [\"notes.txt\"]` under [hooks.nosy.grant]",
        "skipped: not one of its events",
        "[strict] no",
        "Verdict: deny",
    ] {
        assert_contains(&report.assert_success().stdout, part);
    }
    assert!(!report.stdout.contains('\x1b'));

    let json = world.hookcell(&["explain", "--bash", "ls", "--json"]).json();
    let nosy = json["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "nosy").unwrap();
    assert_eq!([&json["verdict"], &nosy["verdict"], &nosy["refusals"][0]["access"]], ["deny", "pass", "read"]);
    assert!(nosy["fuel"].as_u64().unwrap() > 0 && nosy["memory"].as_u64().unwrap() > 0);
}

#[test]
fn state_is_throwaway_and_writes_are_only_listed_unless_live() {
    let world = World::new();
    world.write("event.json", world.payload(&events::named("Stop")));
    world.configure(&probe(
        "busy",
        "grant = { state = true, write = ['out'] }\nconfig.acts = [['count', '/state/n'], ['write', 'out/a', 'x']]",
    ));
    for _ in 0..2 {
        let report = world.hookcell(&["explain", "event.json"]).stdout;
        assert_contains(&report, "[busy] ok 1");
        assert_contains(&report, &world.expand("write $PROJECT/out/a"));
    }
    assert!(!world.path("out").exists() && !world.path("~/.local").exists());

    world.hookcell(&["explain", "event.json", "--live"]).assert_success();
    assert_eq!(world.read("out/a"), "x");
    assert_contains(&world.run(&events::named("Stop")).message(), "[busy] ok 2");
}

#[test]
fn a_broken_config_is_an_error() {
    World::new()
        .configure("[hooks.a]\nplugn = 'x'")
        .hookcell(&["explain", "--bash", "ls"])
        .assert_error("did you mean `plugin`?");
}

#[test]
fn the_event_file_may_be_a_pipe_and_is_not_a_command() {
    let world = World::new();
    let piped = feed(&mut world.hookcell_command(&["explain", "/dev/stdin"]), &world.payload(&events::bash("ls")));
    assert_contains(&piped.stdout, "Verdict: pass");
    world.hookcell(&["explain", "git reset --hard"]).assert_error("--bash");
}

#[test]
fn what_a_failure_quotes_is_shown_once() {
    let world = World::new();
    world.configure(&probe("crashes", "config.acts = [['read', 'notes.txt'], ['panic']]"));
    let report = world.hookcell(&["explain", "--bash", "ls"]).stdout;
    assert_eq!(["the guest gave up", "add `read = "].map(|part| report.matches(part).count()), [1, 1], "{report}");
}

#[test]
fn a_builtins_bare_name_gets_a_hint() {
    let reply = World::new().hookcell(&["explain", "--bash", "ls", "--plugin", "redact"]);
    reply.assert_error("did you mean builtin:redact?");
}
