//! The bundled plugins as the binary embeds them: their own cases, and what a case cannot show.

mod backup;
mod configs;
mod hints;
mod session_context;

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::harness::servers::{HttpServer, SocketServer};
use crate::harness::{World, assert_contains, concurrently, events, repository, tools};

const AUDIT_LOGS: &str = "~/.local/share/hookcell/state/user.audit-log";

#[test]
fn every_bundled_plugin_passes_its_cases() {
    let folders = fs::read_dir(repository().join("plugins")).unwrap().map(|entry| entry.unwrap().path());
    let plugins: Vec<_> = folders.filter(|folder| folder.join("plugin.toml").exists()).collect();
    assert!(plugins.len() >= 13);
    for folder in plugins {
        let plugin = format!("builtin:{}", folder.file_name().unwrap().display());
        tools::succeed(World::new().hookcell_command(&["test", "--plugin", &plugin]).arg(folder.join("cases.toml")));
    }
}

fn audit_lines(world: &World) -> Vec<Value> {
    let logs =
        fs::read_dir(world.path(AUDIT_LOGS)).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    logs.collect::<String>().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn audit_log_loses_and_tears_no_line_of_64_concurrent_calls_while_it_rotates() {
    let world = World::new();
    world.add_builtin("audit-log", "config = { max-bytes = 100_000, keep = 50, max-text-bytes = 20_000 }");
    let event = |index| events::with(events::named("Stop"), json!({ "index": index, "text": "a b ".repeat(4000) }));
    concurrently(64, |index| world.run(&event(index)).assert_pass());
    let lines = audit_lines(&world);
    let indices: BTreeSet<_> = lines.iter().map(|line| line["event"]["index"].as_u64().unwrap()).collect();
    assert_eq!((lines.len(), indices), (64, (0..64).collect()));
    assert!(world.path(&format!("{AUDIT_LOGS}/audit.jsonl.9")).exists());
}

#[test]
fn audit_log_takes_every_captured_event_and_one_too_large_to_keep() {
    let world = World::new();
    world.add_builtin("audit-log", "");
    let mut all = events::all();
    all.push(events::with(events::named("Stop"), json!({ "items": vec!["item"; 100_000] })));
    all.iter().for_each(|event| world.run(event).assert_pass());
    let lines = audit_lines(&world);
    assert!(
        lines
            .iter()
            .map(|line| &line["event"]["hook_event_name"])
            .eq(all.iter().map(|event| &event["hook_event_name"]))
    );
    assert!(lines.last().unwrap()["event"]["omitted_bytes"].as_u64() > Some(700_000));
}

#[test]
fn rate_limit_lets_exactly_ten_of_64_concurrent_calls_through() {
    let world = World::new();
    world.add_builtin("rate-limit", "config.window = '1h'");
    let replies = concurrently(64, |_| world.run(&events::named("PreToolUse.WebFetch")));
    let (passed, denied): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.code == 0);
    assert_eq!(passed.len(), 10);
    for reply in denied {
        reply.assert_blocked("WebFetch is limited to 10 calls in 1h");
    }
}

#[test]
fn redact_finds_the_last_credential_in_10_mb_within_its_default_limits() {
    let world = World::new();
    world.add_builtin("redact", "");
    let text = "let token = lexer.next_token(\"é\"); // a: b\n".repeat(230_000);
    let response = json!({ "tool_response": { "stdout": format!("{text}PASSWORD=sunshine") } });
    let reply = world.run(&events::with(events::named("PostToolUse.Bash"), response));
    assert!(
        reply.specific("updatedToolOutput")["stdout"] == format!("{text}PASSWORD=[redacted]"),
        "{}",
        reply.message()
    );
}

/// In the sandbox the search uses SIMD, which the SDK's native tests do not reach.
#[test]
fn redact_masks_what_the_native_search_does() {
    let world = World::new();
    world.add_builtin("redact", "");
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for _ in 0..5000 {
        let start = ["ghp_", "sk-", "Bearer ", "-u a:", "DB_PASS=", "--token ", "a://b:", "", " é "][random.usize(..9)];
        text.push_str(start);
        text.extend((0..random.usize(..45)).map(|_| random.alphanumeric()));
        text.push(random.char('\0'..='\u{ff}'));
    }
    let reply =
        world.run(&events::with(events::named("PostToolUse.Bash"), json!({ "tool_response": { "stdout": text } })));
    let expected = hookcell::model::sensitive::mask(&text);
    assert!(expected.matches("[redacted]").count() > 500 && reply.specific("updatedToolOutput")["stdout"] == *expected);
}

#[test]
fn redact_masks_a_value_whose_name_stands_apart_and_text_in_utf16() {
    let world = World::new();
    world.add_builtin("redact", "");
    let shown = |response: Value| {
        let event = events::with(events::named("PostToolUse.Bash"), json!({ "tool_response": response }));
        world.run(&event).specific("updatedToolOutput")
    };
    for text in [
        "env:\n- name: DB_PASSWORD\n  value: §\n- name: HOST\n  value: db1.local\n",
        "12:  - name: \"db-password\"\r\n13-    value: '§'\r\n",
        "{\n  \"name\": \"DB_PASSWORD\",\n  \"value\": \"§\"\n}",
        r#""{\"name\":\"DB_PASSWORD\",\"value\":\"§\"}""#,
        "- name: API_TOKEN\n  valueFrom: {name: vault1234}\nA=1\0PASSWORD=§\0B=2\0",
    ] {
        assert_eq!(
            shown(json!({ "stdout": text.replace('§', "sunshine") }))["stdout"],
            text.replace('§', "[redacted]")
        );
    }
    let pairs = |value| json!([{ "name": "DB_PASSWORD", "value": value }, { "name": "HOST", "value": "sunshine" }]);
    assert_eq!(shown(json!({ "env": pairs("sunshine") }))["env"], pairs("[redacted]"));
    let wide: String = "A=1\r\nPASSWORD=sunshine\r\n".chars().flat_map(|letter| [letter, '\0']).collect();
    assert_eq!(shown(json!({ "stdout": wide }))["stdout"], "A=1\r\nPASSWORD=[redacted]\r\n");
}

#[test]
fn redact_masks_a_key_in_the_lines_of_a_patch() {
    let world = World::new();
    world.add_builtin("redact", "");
    let [first, second] = ["q7Zk", "Xw2p"].map(|part| part.repeat(16));
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
    let key = [begin.as_str(), &first, &second, "Zm9v==", &end];
    let original = format!("key: |\n  {}\nport: 1\n", key.join("\n  "));
    let shown = |original: &str, lines: Vec<String>| {
        let response = json!({ "originalFile": original, "structuredPatch": [{ "lines": lines }] });
        let reply = world.run(&events::with(events::named("PostToolUse.Edit"), json!({ "tool_response": response })));
        reply.specific("updatedToolOutput")["structuredPatch"][0]["lines"].take()
    };
    let added = shown("", key.map(|line| format!("+{line}")).into());
    assert_eq!(added, json!([format!("+{begin}"), "+[redacted]", "+[redacted]", "+[redacted]", format!("+{end}")]));
    let beside = key[2..].iter().map(|line| format!("   {line}")).chain(["-port: 1".into()]).collect();
    assert_eq!(shown(&original, beside), json!(["   [redacted]", "   [redacted]", format!("   {end}"), "-port: 1"]));
}

#[test]
fn redact_masks_at_a_depth_that_a_json_parser_would_refuse() {
    let world = World::new();
    world.add_builtin("redact", "");
    let nested = (0..300).fold(json!("PASSWORD=sunshine"), |inner, _| json!([inner]));
    let reply = world.run(&events::with(events::named("PostToolUse.mcp"), json!({ "tool_response": nested })));
    assert_contains(&reply.stdout, r#"[["PASSWORD=[redacted]"]]"#);
}

#[test]
fn forward_reaches_a_webhook_and_a_socket_and_either_may_deny() {
    const DENY: &str = r#"{"decision":"deny","reason":"Not today."}"#;
    let (world, webhook) = (World::new(), HttpServer::saying(DENY));
    world.add_builtin("forward", "");
    world.run(&events::bash("ls")).assert_notice("FORWARD_URL, which is not set");
    world.run_in(&[("FORWARD_URL", &webhook.url("/events"))], &events::bash("ls")).assert_blocked("Not today.");
    assert_contains(&webhook.requests()[0], r#""command":"ls""#);

    let socket = SocketServer::start(|stream| {
        let event: Value = serde_json::from_str(&BufReader::new(&*stream).lines().next().unwrap()?)?;
        stream.write_all(if event["tool_input"]["command"] == "make" { DENY.as_bytes() } else { b"" })
    });
    world.configure(&format!("[hooks.ui]\nplugin = 'builtin:forward'\nconfig.socket = 'ui'\n{}", socket.grant()));
    world.run(&events::bash("ls")).assert_pass();
    world.run(&events::bash("make")).assert_blocked("[ui] Not today.");
}
