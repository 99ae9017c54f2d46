//! `hookcell test`, with the probe as the plugin under test.

use crate::harness::{HOOKCELL, Reply, World, assert_contains, tools};

fn test(world: &World, cases: &str, more: &[&str]) -> Reply {
    world.write("cases.toml", world.expand(cases));
    world.hookcell(&[&["test", "--plugin", "$GUESTS/probe.wasm"], more].concat())
}

#[test]
fn cases_get_their_files_events_and_earlier_calls() {
    let world = World::new();
    world.write("write.json", r#"{"hook_event_name": "PostToolUse", "tool_input": {"file_path": "{project}/a"}}"#);
    let cases = r#"
        [defaults]
        bash = "ls"
        grant = { read = ["."], write = ["out"], state = true, env = ["ROLE"], powers = ["rewrite"] }

        [[case]]
        name = "files"
        files.a = "one"
        links.b = "a"
        config.acts = [["read", "b"], ["write", "out/c", "two"], ["read", "~/other"], ["env"]]
        env = { ROLE = "admin", OTHER = "hidden" }
        expect.messages = { has = ["ok one", "ROLE=admin"], lacks = "hidden" }
        expect.files = { "out/c" = { is = "two" }, "out/d" = false }

        [[case]]
        name = "state lasts through a case"
        before = [{ times = 2 }]
        config.acts = [["count", "/state/n"]]
        expect = { messages.is = "ok 3", files."out/c" = false }

        [[case]]
        name = "and no longer"
        config.acts = [["count", "/state/n"]]
        expect.messages.is = "ok 1"

        [[case]]
        name = "an event file"
        event = "write.json"
        config.acts = [["field", "tool_input", "file_path"]]
        expect.messages = "{home}/project/a"

        [[case]]
        name = "a rewrite"
        config = { ask = "sure?", input = { command = "ls -l", timeout = 5 } }
        expect = { verdict = "ask", reason.is = "sure?", input.command = "ls -l", output = false }

        [[case]]
        name = "no grant"
        grant = {}
        config.acts = [["read", "{project}/a"]]
        expect.refused = 'read = ["a"]'
    "#;
    for cases in [cases.into(), format!("\u{feff}{}", cases.replace('\n', "\r\n"))] {
        assert_contains(&test(&world, &cases, &[]).assert_success().stdout, "6 passed, 0 failed");
    }
    assert!(!world.path("out").exists() && !world.path("~/.local/share/hookcell/state").exists());
}

#[test]
fn a_failed_case_shows_what_differs() {
    let cases = r#"
        [[case]]
        name = "wrong"
        bash = "ls"
        config.deny = "too risky"
        expect = { verdict = "ask", reason = "careful" }

        [[case]]
        name = "a crash is not the deny that it causes"
        bash = "ls"
        config.acts = [["read", "notes"], ["panic"]]
        expect.verdict = "deny"

        [[case]]
        name = "no power"
        bash = "ls"
        config.context = "a hint"
        expect.context = "a hint"
    "#;
    let world = World::new();
    let reply = test(&world, cases, &[]);
    assert_eq!(reply.code, 1);
    for part in [
        "expected  ask",
        "got       deny",
        "too risky",
        "the guest gave up",
        " fuel",
        "powers = ",
        "0 passed, 3 failed",
    ] {
        assert_contains(&reply.stdout, part);
    }
    assert_contains(&reply.stdout, r#"add `read = ["notes"]` to the case's `grant`"#);
    let report = test(&world, cases, &["--json", "--only", "crash"]).json();
    assert_eq!((&report["failed"], &report["cases"][0]["differences"][0]["subject"]), (&1.into(), &"failure".into()));
}

#[test]
fn a_case_cannot_reach_outside_its_throwaway_home() {
    let world = World::new();
    for lines in [
        r#"files."$PROJECT/a" = """#,
        r#"files."../../a" = """#,
        r#"grant.write = ["$PROJECT"]"#,
        r#"expect.files."/state/n" = false"#,
        "links.up = '$PROJECT'\ngrant.write = ['up']",
        "links = { up = '$PROJECT', 'up/a' = 'b' }",
    ] {
        test(&world, &format!("[[case]]\nname = 'x'\nbash = 'ls'\n{lines}"), &[]).assert_error("outside the case's");
    }
}

#[test]
fn a_mistake_in_the_cases_is_named() {
    let world = World::new();
    test(&world, "[[case]]\nname = 'x'\nexpect.verdikt = 'deny'", &[]).assert_error("line 3: unknown key `verdikt`");
    test(&world, "[[case]]\nname = 'x'\nexpect.reason.hass = 'a'", &[]).assert_error("line 3");
    test(&world, "[[case]]\nname = 'x'", &[]).assert_error("case \"x\": it needs `bash`");
    test(&world, "", &[]).assert_error("has no [[case]]");
}

#[test]
fn a_call_keeps_no_file_open_for_the_next() {
    let world = World::new();
    world.write("cases.toml", "[[case]]\nname = 'many'\nbefore = [{ bash = 'ls', times = 100 }]\nbash = 'ls'");
    let limited = r#"ulimit -n 64 && exec "$0" test cases.toml --plugin builtin:command-guard"#;
    assert_contains(&tools::succeed(world.command("sh").args(["-c", limited, HOOKCELL])).stdout, "1 passed");
}
