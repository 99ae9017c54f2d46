//! A dry run on any event tells a bundled plugin's wrong config from a good one.

use serde_json::{Value, json};

use crate::harness::{World, assert_contains, events};

/// Each plugin, with wrong settings and a word of the error for each.
const MISTAKES: [(&str, &[(&str, &str)]); 13] = [
    ("audit-log", &[("keep = 'x'", "invalid type"), ("file = ''", "`file`")]),
    ("backup", &[("keep = 0", "nonzero"), ("patterns = ['*.{db,csv}']", "`*.{db,csv}`"), ("skip = ['~/a']", "`~/a`")]),
    ("command-guard", &[("rules.git-x = 'off'", "`git-x`"), ("paths = ['a|b']", "`a|b`")]),
    ("forward", &[("url = 'example.com'", "`url`"), ("url = 'https://example.com', socket = 'a'", "both")]),
    ("lint", &[("linters.'*.py' = ['ruff']", "`*.py`")]),
    ("notify", &[("waits = 'idle_prompt'", "invalid type")]),
    ("prompt-guard", &[("max-characters = -1", "invalid value")]),
    ("rate-limit", &[("window = 'soon'", "`soon`")]),
    ("redact", &[("quiet = 'yes'", "invalid type")]),
    ("role-gate", &[("tools = ['bash']", "`Bash`"), ("tools = ['Bash(rm *)']", "`Bash(rm *)`")]),
    ("secret-guard", &[("paths = ['../a']", "`../a`")]),
    ("session-context", &[("files = ['docs/*.md']", "`docs/*.md`")]),
    ("tool-timing", &[("min-seconds = 'x'", "invalid type")]),
];

/// The plugin's failure in a dry run on each of some events.
fn failures(world: &World, plugin: &str, events: &[Value]) -> Vec<Value> {
    let failure = |event| {
        world.write("event.json", world.payload(event));
        let report = world.hookcell(&["explain", "event.json", "--json"]).json();
        let hook = report["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == plugin).unwrap();
        assert!(hook["fuel"].is_u64(), "{hook}");
        hook["failure"].clone()
    };
    events.iter().map(failure).collect()
}

#[test]
fn only_a_wrong_config_is_an_error_in_a_dry_run() {
    let bare =
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "git commit" } });
    for (plugin, mistakes) in MISTAKES {
        let world = World::new();
        world.write("rows.db", "");
        let everywhere = "events = ['PreToolUse', 'PostToolUse', 'Stop', 'SessionStart', 'UserPromptSubmit']";
        let added = world.add_builtin(plugin, "# WHEN\n# CONFIG").read("~/.config/hookcell/hookcell.toml");
        let is_when = |line: &&str| line.starts_with("events =") || line.starts_with("matcher =");
        let added: String = added.split_inclusive('\n').filter(|line| !is_when(line)).collect();
        let good = added.replace("# WHEN", &format!("{everywhere}\nmatcher = '*'"));
        world.configure(&good);
        let mut events = vec![bare.clone()];
        // Its `if` keeps it from the others.
        if plugin != "backup" {
            events.extend(["Stop", "PostToolUse.Write", "SessionStart", "UserPromptSubmit"].map(events::named));
        }
        assert_eq!(failures(&world, plugin, &events), vec![Value::Null; events.len()], "{plugin}");

        for (line, cause) in mistakes.iter().chain(&[("unheard-of = 1", "`unheard-of`")]) {
            world.configure(&good.replace("# CONFIG", &format!("config = {{ {line} }}")));
            for failure in failures(&world, plugin, &events[..events.len().min(2)]) {
                assert_contains(&failure.to_string(), cause);
                assert_contains(&failure.to_string(), ".config/hookcell/hookcell.toml");
            }
        }
    }
}
