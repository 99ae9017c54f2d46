use std::io::{self, Write};
use std::sync::mpsc;

use serde_json::json;

use crate::harness::capabilities::eventually;
use crate::harness::guests::probe;
use crate::harness::servers::SocketServer;
use crate::harness::{World, assert_contains, concurrently, events};

const BACKGROUND: &str = "background = true\nevents = ['PreToolUse']";

/// What the user is told on a later event, for which no hook runs.
fn later_notice(world: &World) -> String {
    eventually(|| Some(world.run(&events::named("Stop")).assert_success().message()).filter(|told| !told.is_empty()))
}

#[test]
fn once_runs_for_one_of_many_concurrent_calls_in_each_session() {
    let world = World::new();
    world.configure(&probe("probe", "once = true\nconfig.tell = 'hello'"));
    for session in ["first", "../second"] {
        let event = events::with(events::bash("ls"), json!({ "session_id": session }));
        assert_eq!(concurrently(8, |_| world.run(&event).message()).concat(), "[probe] hello");
    }
}

#[test]
fn a_failing_guard_with_once_lets_no_concurrent_call_through() {
    let world = World::new();
    world.configure(&probe("probe", "once = true\nconfig.acts = [['spin']]\nlimits.time = '100ms'"));
    for reply in concurrently(4, |_| world.run(&events::bash("ls"))) {
        reply.assert_blocked("[probe] failed");
    }
}

#[test]
fn a_failure_a_skip_or_explain_does_not_use_up_once() {
    let world = World::new();
    for _ in 0..2 {
        world.probe("once = true\nconfig.fail = 'broken'", &events::bash("ls")).assert_blocked("broken");
    }
    let lines = "once = true\nmatcher = 'Bash'\nconfig.tell = 'hello'";
    world.probe(lines, &events::named("PreToolUse.Read")).assert_pass();
    world.hookcell(&["explain", "--bash", "ls"]).assert_success();
    world.run(&events::bash("ls")).assert_notice("hello");
    world.run(&events::bash("ls")).assert_pass();
}

#[test]
fn the_agent_is_answered_while_a_background_hook_still_waits() {
    let (release, released) = mpsc::channel();
    let server = SocketServer::start(move |stream| {
        io::copy(stream, &mut io::sink())?;
        released.recv().map_err(io::Error::other)?;
        stream.write_all(b"late")
    });
    let world = World::new();
    world.configure_calls(&format!("{BACKGROUND}\nlimits.time = '60s'\n{}", server.grant()), &[&["socket", "ui", "1"]]);
    // This returns only once stdout and stderr are closed.
    world.run(&events::bash("ls")).assert_pass();
    release.send(()).unwrap();
    assert_contains(&later_notice(&world), "[caller] ok late");
    world.run(&events::named("Stop")).assert_pass();
}

#[test]
fn a_background_hook_decides_nothing_and_its_failure_is_told_later() {
    for (line, told) in [("config.deny = 'No.'", "[probe] No."), ("config.acts = [['panic']]", "the guest gave up")] {
        let world = World::new();
        world.probe(&format!("{BACKGROUND}\n{line}"), &events::bash("ls")).assert_pass();
        let notice = later_notice(&world);
        assert!(
            notice.contains(told) && notice.contains("in the background") && !notice.contains("blocked"),
            "{notice}"
        );
    }
}

#[test]
fn a_background_run_that_is_told_to_end_is_reported() {
    let world = World::new();
    let grant = "grant.unconfined = true\ngrant.exec.end = ['sh', '-c', 'kill $PPID; sleep 100']";
    world
        .configure_calls(&format!("{BACKGROUND}\n{grant}"), &[&["exec", "end"]])
        .run(&events::bash("ls"))
        .assert_pass();
    assert_contains(&later_notice(&world), "cut short");
}

#[test]
fn a_background_hook_gets_the_rewritten_event_and_reruns_no_other() {
    let world = World::new();
    let swap = "events = ['PreToolUse']\nconfig = { input.command = 'new', acts = [['count', 'out/runs']] }\ngrant = { powers = ['rewrite'], write = ['out'] }";
    let watch = format!("{BACKGROUND}\nconfig.acts = [['field', 'tool_input', 'command']]");
    world.configure(&(probe("swap", swap) + &probe("watch", &watch))).run(&events::bash("old")).assert_success();
    assert_contains(&later_notice(&world), r#"[watch] ok "new""#);
    assert_eq!(world.read("out/runs"), "1");
}
