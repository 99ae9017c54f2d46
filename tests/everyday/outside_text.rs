//! Text from an event, a plugin or a project stays text, in every command's output and in the log.

use serde_json::{Value, json};

use crate::harness::events::{self, bash};
use crate::harness::guests::probe;
use crate::harness::manifests::blocker_with;
use crate::harness::{World, assert_contains, feed};

/// It sets the title, clears the screen in two ways, goes back over the line, and turns the rest around.
const HOSTILE: &str = "shown\x1b]0;title\x07\x1b[2J\u{9b}2J\r\x08\x7f\u{202e}too";
const LOG: &str = "~/.local/share/hookcell/log/decisions.jsonl";

/// As a string of JSON or TOML.
fn quoted() -> String {
    Value::from(HOSTILE).to_string().replace('\x7f', r"\u007f")
}

#[track_caller]
fn assert_inert(text: &str, origin: &[&str]) {
    // Our own styles are all `ESC [ digits m`.
    let is_style =
        |rest: &str| rest.strip_prefix('[').is_some_and(|it| it.trim_start_matches(char::is_numeric).starts_with('m'));
    let acts = |c: char| c.is_control() && !"\n\t\x1b".contains(c) || c == '\u{202e}';
    assert!(text.split('\x1b').skip(1).all(is_style) && !text.contains(acts), "{origin:?} printed {text:?}");
}

/// Runs each command as on a terminal, where nothing is stripped on the way out. Each must show the text.
#[track_caller]
fn assert_shown_inert(world: &World, commands: &[&[&str]]) {
    for arguments in commands {
        let reply = feed(world.hookcell_command(arguments).env("CLICOLOR_FORCE", "1"), b"");
        let printed = reply.stdout + &reply.stderr;
        assert_inert(&printed, arguments);
        assert!(printed.contains("shown"), "{arguments:?} printed {printed}");
    }
}

#[test]
fn an_events_and_a_plugins_text_is_inert() {
    let (world, text) = (World::new(), quoted());
    let said = format!("config = {{ deny = {text}, tell = {text}, context = {text}, acts = [['read', {text}]] }}");
    world.configure(&(probe("talker", &said) + &probe("failer", &format!("on-error = 'warn'\nconfig.fail = {text}"))));
    let event = events::with(bash(HOSTILE), json!({ "tool_name": HOSTILE, "session_id": HOSTILE }));
    world.write("event.json", world.payload(&event));
    world.write("odd.json", json!({ "hook_event_name": HOSTILE }).to_string());
    let case = format!("[[case]]\nname = {text}\nbash = {text}\nconfig.deny = {text}\nexpect.reason = {text}");
    world.write("cases.toml", case);

    let reply = feed(world.hookcell_command(&["run"]).env("HOOK_DEBUG", "1"), &world.payload(&event));
    for text in [&reply.assert_blocked("shown").stderr, &reply.stdout, &reply.message(), &world.read(LOG)] {
        assert_inert(text, &["run"]);
    }
    assert_shown_inert(
        &world,
        &[
            &["explain", "event.json"],
            &["explain", "event.json", "--json"],
            &["explain", "odd.json"],
            &["test", "cases.toml", "--plugin", "$GUESTS/probe.wasm"],
            &["test", "cases.toml", "--plugin", "$GUESTS/probe.wasm", "--json"],
            &["log"],
            &["log", "--json"],
        ],
    );
}

#[test]
fn a_manifests_and_a_projects_text_is_inert() {
    let (world, text) = (World::new(), quoted());
    let matcher = text.replace(['[', ']'], "");
    let grant = format!("read = [{text}]\nenv = [{text}]\nexec.{text} = ['ls', {text}]\nsocket.{text} = {text}");
    let manifest =
        format!("name = 'odd'\nversion = {text}\ndescription = {text}\nmatcher = {matcher}\n[grant]\n{grant}");
    world.write("odd.wasm", blocker_with(&manifest));
    world.write("broken.wasm", blocker_with(&format!("{text} = 1")));
    world.write(
        "hookcell.toml",
        format!("# shown\u{9b}2J\u{202e}\n[hooks.odd]\nplugin = './odd.wasm'\nreason = {text}"),
    );
    assert_shown_inert(
        &world,
        &[
            &["inspect", "./odd.wasm"],
            &["inspect", "./odd.wasm", "--json"],
            &["inspect", "./broken.wasm"],
            &["trust", "--yes"],
            &["add", "./odd.wasm", "--yes"],
            &["list"],
            &["list", "--json"],
        ],
    );
}

#[test]
fn a_settings_files_and_a_logs_text_is_inert() {
    let world = World::new();
    let entry = json!({ "matcher": HOSTILE, "hooks": [{ "type": "command", "command": format!("{HOSTILE} x") }] });
    world.write("~/.claude/settings.json", json!({ "hooks": { "PreToolUse": [entry] } }).to_string());
    let fields = ["time", "hook", "reason", "event", "tool", "subject", "project", "agent", "session"];
    let mut record: Value = fields.map(|field| (field, HOSTILE)).into_iter().collect();
    (record["format"], record["decision"]) = (1.into(), "deny".into());
    world.write(LOG, format!("{record}\n"));
    assert_shown_inert(&world, &[&["adopt", "--dry-run"], &["doctor"]]);
    assert_shown_inert(&world, &[&["install", "--dry-run"], &["log"], &["log", "--json"], &["log", "--summary"]]);
}

#[test]
fn json_for_programs_keeps_every_character() {
    let world = World::new();
    world.write("odd.wasm", blocker_with(&format!("name = 'odd'\nversion = '1'\ndescription = {}", quoted())));
    let printed = world.hookcell(&["inspect", "./odd.wasm", "--json"]).json();
    assert_contains(&printed.to_string(), &Value::from(HOSTILE).to_string());
}
