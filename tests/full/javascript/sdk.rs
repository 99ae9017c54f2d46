//! The TypeScript SDK, in a project that `hookcell new` made.

use std::fs;
use std::sync::LazyLock;

use serde_json::json;

use super::fixture;
use crate::harness::servers::HttpServer;
use crate::harness::{World, assert_contains, events, feed};

static PLUGIN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let world = World::new();
    world.author(&["new", "probe", "--lang", "typescript"]).assert_success();
    world.write("probe/src/index.ts", fixture("plugin.ts"));
    world.write("probe/plugin.toml", "name = 'probe'\nversion = '1.0.0'");
    world.author(&["build", "probe", "-o", "probe.wasm"]).assert_success();
    let wasm = fs::read(world.path("probe.wasm")).unwrap();
    let home = world.home.to_str().unwrap();
    assert!(memchr::memmem::find(&wasm, home.as_bytes()).is_none(), "the plugin names its author's folder");
    wasm
});

fn world_with(lines: &str) -> World {
    let world = World::new();
    world.write("probe.wasm", &*PLUGIN);
    world.configure(&format!("[hooks.js]\nplugin = '$PROJECT/probe.wasm'\n{lines}"));
    world
}

#[test]
fn effects_arrive_beside_the_verdict() {
    let reply = world_with("grant.powers = ['context', 'rewrite']").run(&events::bash("effects"));
    assert_contains(&reply.assert_asks("half \u{fffd}").message(), "told");
    assert_contains(reply.specific("additionalContext").as_str().unwrap(), "given");
    assert_eq!(reply.specific("updatedInput"), json!({ "command": "ls" }));
}

#[test]
fn tools_and_config_are_typed() {
    let world = world_with("config.limit = 5");
    let edit = events::pre_tool_use("Edit", json!({ "file_path": "/a", "new_string": "é" }));
    world.run(&edit).assert_blocked(r#"{"kind":"Edit","filePath":"/a","oldString":"","newString":"é"}"#);
    let note = events::pre_tool_use("mcp__notes__add", json!({ "id": 1 }));
    world.run(&note).assert_blocked(r#"{"kind":"Mcp","server":"notes","tool":"add","input":{"id":1}}"#);
    world.run(&events::bash("config")).assert_blocked(r#"{"limit":5,"words":["a"]}"#);
    world_with("config.limit = 'x'").run(&events::bash("config")).assert_blocked("must be of type number");
}

#[test]
fn capabilities_follow_the_grants() {
    let server = HttpServer::saying(r#"{"ok":true}"#);
    let url = server.url("/");
    let grants = "state = true, transcript = true, env = ['LEVEL'], read = ['~'], \
                  exec.echo = ['echo', '{text...}'], exec.level = ['printenv', 'LEVEL']";
    let world = world_with(&format!("config.url = '{url}'\ngrant = {{ {grants}, http = ['{url}'] }}"));
    let path = world.write("~/.claude/projects/p/session.jsonl", format!("first\r\n\n{}\nlast\n", "é".repeat(99_999)));
    let event = events::with(events::bash("granted"), json!({ "transcript_path": path }));
    for calls in [1, 2] {
        let reply = feed(world.hookcell_command(&["run"]).env("LEVEL", "high"), &world.payload(&event));
        reply.assert_blocked(&format!(r#"[{calls},"high","é b\n","low\n",{{"ok":true}},[4,99999,5]]"#));
    }
    assert!(server.requests()[0].starts_with("POST") && server.requests()[0].ends_with("[1]"));
    world.run(&events::bash("refused")).assert_blocked("[js] true");
}

#[test]
fn a_crash_is_a_failure_that_shows_the_stack() {
    let world = world_with("");
    world.run(&events::bash("crash")).assert_blocked("RangeError: too far").assert_blocked("at explode (index.ts:5)");
    world.run(&events::bash("nothing")).assert_blocked("must return a Verdict");
}
