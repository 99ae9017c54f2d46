//! What `adopt` makes of a hook by reading it. Building and swapping are among the full tests.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{World, assert_contains, repository};

const SETTINGS: &str = "~/.claude/settings.json";

fn plan(world: &World, settings: &str, event: &str, mut entry: Value) -> String {
    entry["type"] = "command".into();
    let text = json!({ "hooks": { event: [{ "hooks": [entry] }] } }).to_string();
    let path = world.write(settings, &text);
    let plan = world.hookcell(&["adopt", "--dry-run", path.to_str().unwrap()]).assert_success().stdout.clone();
    assert_eq!(world.read(settings), text);
    assert!(!world.path("~/.local").exists() && !world.path("hookcell.toml").exists());
    plan
}

fn world() -> World {
    let world = World::new();
    for hook in fs::read_dir(repository().join("tests/native-hooks")).unwrap().flatten() {
        world.write(&format!("hooks/{}", hook.file_name().display()), fs::read(hook.path()).unwrap());
    }
    world
}

#[test]
fn scripts_are_found_behind_their_launchers_with_the_grants_that_they_need() {
    let world = world();
    world.write("hooks/wrap.sh", "IN=$(cat)\r\necho \"$IN\" | python3 \"${BASH_SOURCE%/*}/guard.py\"\r\n");
    let cases: [(&str, &str, &[&str]); 11] = [
        ("PreToolUse", "uv run --script hooks/guard.py", &["`guard`", "reaches no file"]),
        ("PreToolUse", "sh hooks/wrap.sh", &["`guard`"]),
        ("PreToolUse", "bash -c 'env A=1 node ${CLAUDE_PROJECT_DIR:-.}/hooks/guard.js'", &["`guard`"]),
        ("PreToolUse", "~/project/hooks/guard.sh", &["`guard`", "reaches no file"]),
        ("PreToolUse", r#"echo '{"decision": "allow"}'"#, &["reaches no file"]),
        ("PreToolUse", r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#, &["approve tool calls"]),
        ("PostToolUse", "hooks/audit.sh", &["delete files in logs"]),
        ("SessionStart", "hooks/session-context.sh", &["read TODO.md", "run `git status --short`", "model"]),
        ("PostToolUse", "python3 hooks/check-written.py", &["read the whole project"]),
        ("PostToolUse", r#"f=$(jq -r .tool_input.file_path); gofmt -l "$f""#, &["run `gofmt -l {path}`"]),
        ("Stop", r#"[ -z "$QUIET" ] && git log '@{u}..'"#, &["the variable QUIET", "git log"]),
    ];
    for (event, command, parts) in cases {
        let plan = plan(&world, ".claude/settings.json", event, json!({ "command": command }));
        assert!(plan.starts_with("Moves"), "{plan}");
        parts.iter().for_each(|part| assert_contains(&plan, part));
    }
    let entry = json!({ "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/hooks/guard.js"], "async": true });
    assert_contains(&plan(&world, ".claude/settings.local.json", "Stop", entry), "background");
}

#[test]
fn a_hook_that_cannot_move_stays_with_the_reason() {
    let world = world();
    let approves = r#"echo '{"decision": "approve"}'"#;
    world.write("hooks/rules.txt", "");
    world.write("hooks/rules.py", "import os\nRULES = 'rules.txt'\nexit(2 if os.path.exists(RULES) else 0)\n");
    let cases = [
        ("Stop", json!({ "command": "cd ~/project/hooks && python3 rules.py" }), "it finds rules.txt"),
        ("Stop", json!({ "command": "PASSWORD=sunshine ~/project/hooks/guard.sh" }), "holds a credential"),
        ("Stop", json!({ "command": "cargo test" }), "it runs `cargo`, which runs other code"),
        ("Stop", json!({ "command": "hooks/missing.sh" }), "each project has"),
        ("Stop", json!({ "command": "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh" }), "another script"),
        ("Stop", json!({ "command": "~/missing.sh" }), "does not exist"),
        ("Stop", json!({ "command": "true", "asyncRewake": true }), "asyncRewake"),
        ("WorktreeCreate", json!({ "command": "true" }), "does not take"),
        ("FileChanged", json!({ "command": "true" }), "which files to watch"),
        ("SessionStart", json!({ "command": "echo 'export A=1' >> $CLAUDE_ENV_FILE" }), "CLAUDE_ENV_FILE"),
        ("PermissionRequest", json!({ "command": approves }), "can only deny"),
        ("PreToolUse", json!({ "command": approves, "if": "Bash(ls *)" }), "may pick more"),
    ];
    for (event, entry, reason) in cases {
        let plan = plan(&world, SETTINGS, event, entry);
        assert!(plan.starts_with("Stays") && plan.contains(reason), "{plan}");
    }
}

#[test]
fn adopting_does_not_trust_what_else_a_project_asks_for() {
    let world = world();
    world.write("hookcell.toml", "[hooks.theirs]\nplugin = './theirs.wasm'\n");
    let entry = json!({ "type": "command", "command": "hooks/guard.sh" });
    world.write(".claude/settings.json", json!({ "hooks": { "Stop": [{ "hooks": [entry] }] } }).to_string());
    assert_contains(&world.hookcell(&["adopt", "--yes"]).assert_success().stdout, "run `hookcell trust` first");
    assert_contains(&world.read(".claude/settings.json"), "guard.sh");
}

#[test]
fn an_entry_of_hookcell_that_misses_some_calls_does_not_stand_in_for_a_native_hook() {
    let world = world();
    for (ours, installs) in [(json!({}), false), (json!({ "if": "Bash(ls)" }), true), (json!({ "async": true }), true)]
    {
        let mut entries = json!([ours, { "type": "command", "command": "~/project/hooks/guard.sh" }]);
        entries[0]["command"] = "hookcell run".into();
        world.write(SETTINGS, json!({ "hooks": { "PreToolUse": [{ "hooks": entries }] } }).to_string());
        let plan = world.hookcell(&["adopt", "--dry-run"]).assert_success().stdout.clone();
        assert_eq!(plan.contains("This installs hookcell"), installs, "{plan}");
    }
}

#[test]
fn nor_does_one_in_a_file_that_the_agent_drops() {
    let world = world();
    world.hookcell(&["install"]).assert_success();
    world.write(SETTINGS, world.read(SETTINGS).replacen('{', r#"{"model": 5,"#, 1));
    let entry = json!({ "type": "command", "command": "hooks/guard.sh" });
    world.write(".claude/settings.json", json!({ "hooks": { "Stop": [{ "hooks": [entry] }] } }).to_string());
    assert_contains(&world.hookcell(&["adopt", "--dry-run"]).stdout, "settings.local.json");
}

#[test]
fn undoing_gives_back_every_byte_of_a_file_that_only_lost_its_hook() {
    let world = World::new();
    world.configure("[hooks.limit]\nplugin = 'builtin:rate-limit'");
    let entry = json!({ "type": "command", "command": "./guard.sh" });
    let before = json!({ "hooks": { "Stop": [{ "hooks": [entry] }] }, "model": "opus" }).to_string();
    let (after, native) = (r#"{"model":"opus"}"#, json!({ "event": "Stop", "entry": entry }));
    let path = world.write(".claude/settings.json", after);
    let ledger = json!({
        "records": [{ "name": "guard", "settings": path, "project": world.project, "native": native }],
        "snapshots": { path.to_str().unwrap(): { "before": before, "after": after } },
    });
    world.write("~/.local/share/hookcell/adopted/ledger.json", ledger.to_string());
    world.hookcell(&["adopt", "--undo"]).assert_success();
    assert_eq!(world.read(".claude/settings.json"), before);
}

/// Records `./guard.sh` as adopted from `settings`, for which the user's settings were made and hookcell put there.
fn as_if_adopted(world: &World, settings: &str, project: Option<&str>) {
    let installed = json!({ "hooks": { "Stop": [{ "hooks": [{ "command": "hookcell run" }] }] } }).to_string();
    let native = json!({ "event": "Stop", "entry": { "type": "command", "command": "./guard.sh" } });
    let project = project.map(|project| world.path(project));
    let ledger = json!({
        "records": [{ "name": "guard", "settings": world.path(settings), "project": project, "native": native }],
        "snapshots": { world.write(SETTINGS, &installed).to_str().unwrap(): { "before": "", "after": installed } },
    });
    world.write("~/.local/share/hookcell/adopted/ledger.json", ledger.to_string());
}

#[test]
fn undoing_leaves_hookcell_installed_for_a_trusted_project_elsewhere() {
    let world = World::new();
    world.trust("[hooks.limit]\nplugin = 'builtin:rate-limit'");
    as_if_adopted(&world, SETTINGS, None);
    world.hookcell(&["adopt", "--undo"]).assert_success();
    ["hookcell run", "./guard.sh"].iter().for_each(|part| assert_contains(&world.read(SETTINGS), part));
}

#[test]
fn the_hooks_of_a_project_that_is_away_are_not_forgotten() {
    let world = World::new();
    as_if_adopted(&world, "~/away/.claude/settings.json", Some("~/away"));
    assert_contains(&world.hookcell(&["uninstall"]).assert_success().stderr, "away is gone");
    world.write("~/away/.git/HEAD", "");
    world.hookcell(&["adopt", "--undo", "$HOME/away/.claude/settings.json"]).assert_success();
    assert_contains(&world.read("~/away/.claude/settings.json"), "./guard.sh");
}
