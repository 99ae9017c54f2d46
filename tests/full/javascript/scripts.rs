//! An unchanged script prints the same, and ends the same, as under Node.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::fixture;
use crate::harness::scripts::{LARGE, Script, large_bash};
use crate::harness::servers::{HttpServer, respond};
use crate::harness::{World, assert_contains, events};

const GRANTS: &str = r#"
    grant.read = ["."]
    grant.write = ["out"]
    grant.exec.echo = ["echo", "{text}"]
    grant.exec.cat = ["cat"]
    grant.exec.cat-none = ["/bin/cat", "none"]
    grant.exec.absent = ["not-installed"]
"#;

/// Node, with stderr by way of a file, as `process.exit` drops what a pipe has not yet taken.
fn node(world: &World) -> PathBuf {
    let path = world.write("~/node", "#!/bin/sh\nnode \"$@\" 2>~/stderr\ncode=$?\ncat ~/stderr >&2\nexit $code\n");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn build<'a>(world: &'a World, name: &str) -> Script<'a> {
    for name in [name, "lib/sibling.cjs", "lib/computed.cjs", "lib/data.json"] {
        world.write(name, fixture(name));
    }
    world.write("node_modules/installed/index.js", "exports.file = require('path').basename(__filename);");
    world.write("lib/needs-a-missing-package.js", "require('left-pad');");
    symlink("lib", world.path("link")).unwrap();
    let mut script = world.script(node(world), name);
    script.env.push(("TZ", "America/New_York".into()));
    script
}

/// Both runs exit with 1. Their stacks are written differently, so this gives the sandbox's.
#[track_caller]
fn crash_of(script: &Script, case: &str) -> String {
    let (native, hook) =
        (script.native(&[case], &events::bash("ls")), script.sandboxed(GRANTS, &[case], &events::bash("ls")));
    assert_eq!((native.code, &hook["failure"]), (1, &json!("exited with code 1")), "{case}");
    hook["stderr"].as_str().unwrap().into()
}

#[test]
fn the_native_hooks_answer_as_under_node_at_any_size() {
    let world = World::new();
    for (name, objectionable) in [("guard.js", "git reset --hard"), ("ask-before-publish.mjs", "npm publish")] {
        let script = world.native_hook(node(&world), name);
        for bytes in [0].into_iter().chain(LARGE) {
            let objection = script.assert_same("", &[], &large_bash(bytes, objectionable));
            assert!(objection.code == 2 || objection.stdout.contains("ask"), "{name}");
            script.assert_same("", &[], &large_bash(bytes, "ls")).assert_pass();
        }
    }
}

/// One test, as building and compiling take most of its time.
#[test]
fn the_apis_behave_as_nodes() {
    let world = World::new();
    let script = build(&world, "surface.cjs");
    for case in "handlers order self console text time events files files-later programs".split(' ') {
        script.assert_same(GRANTS, &[case, "two words"], &events::bash("ls")).assert_success();
    }
    stdin_can_be_read_in_every_usual_way(&script);
    requests_go_through_the_http_grant(&script);
    exit_codes_are_exact_and_a_crash_shows_its_stack(&script);
    random_values_and_the_clock_are_fresh(&script);
    a_swallowed_lack_is_no_pass(&script);
}

fn stdin_can_be_read_in_every_usual_way(script: &Script) {
    for way in ["descriptor", "device", "echo", "stream", "readable", "iterator", "lines", "consumers", "pieces"] {
        let event = if matches!(way, "echo" | "lines") {
            large_bash(LARGE[1], "已 🙂")
        } else {
            large_bash(300_000, "已 🙂")
        };
        assert!(!script.assert_same("", &[&format!("stdin-{way}")], &event).assert_success().stdout.is_empty());
    }
}

fn requests_go_through_the_http_grant(script: &Script) {
    let server = HttpServer::start(|request, stream| {
        let parts = json!([request.split(' ').next(), request.lines().last()]);
        respond(stream, "201 Created\r\ncontent-type: application/json", &parts.to_string())
    });
    let url = server.url("/");
    let reply = script.assert_same(&format!("grant.http = ['{url}']"), &["requests", &url], &events::bash("ls"));
    assert_contains(&reply.stdout, r#"201 ["PUT","hi"]"#);
}

fn exit_codes_are_exact_and_a_crash_shows_its_stack(script: &Script) {
    assert_eq!(
        ["exit-now", "exit-later"].map(|case| script.assert_same("", &[case], &events::bash("ls")).code),
        [2, 7]
    );
    assert_contains(&crash_of(script, "crash-in-timer"), "SyntaxError");
    assert_contains(&crash_of(script, "crash-in-promise"), "Error: lost");
    let line = fixture("surface.cjs").lines().position(|line| line.contains("null.field")).unwrap() + 1;
    assert_contains(&crash_of(script, "crash-now"), &format!("/surface.cjs:{line})"));
}

fn random_values_and_the_clock_are_fresh(script: &Script) {
    let printed = || script.sandboxed("", &["fresh"], &events::bash("ls"))["stdout"].as_str().unwrap().parse::<Value>();
    let [first, second] = [printed().unwrap(), printed().unwrap()];
    assert!(first[0] != second[0] && first[1] != second[1] && first[2].as_u64() < second[2].as_u64(), "{first}");
}

fn a_swallowed_lack_is_no_pass(script: &Script) {
    let lacks = [
        ("module", "net.createServer"),
        ("function", "fs.watch"),
        ("method", "Hash.prototype.copy"),
        ("global", "Intl.NumberFormat"),
        ("value", "process.ppid"),
        ("locale", "de-DE"),
        ("pipe", "sh -c echo a | cat"),
        ("expansion", "sh -c echo"),
        ("folder", "may not run a program in /"),
        ("loading", "could not foresee"),
        ("compiling", "new Function"),
        ("file", "notes"),
        ("program", "exec.date"),
    ];
    for (lack, named) in lacks {
        let hook = script.sandboxed("", &["swallow", lack], &events::bash("ls"));
        assert_contains(hook["failure"].as_str().expect(lack), named);
    }
}

#[test]
fn a_module_can_await_at_its_top() {
    let world = World::new();
    let script = build(&world, "module.mjs");
    script.assert_same(GRANTS, &[], &events::bash("ls")).assert_success();
    assert_contains(&crash_of(&script, "reject"), "at the top");
    assert_eq!(script.sandboxed(GRANTS, &["hang"], &events::bash("ls"))["failure"], "exited with code 13");
}
