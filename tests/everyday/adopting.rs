//! What `adopt` makes of a hook by reading it. Building and swapping are among the full tests.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{World, assert_contains, repository};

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
    let cases: [(&str, &str, &[&str]); 9] = [
        ("PreToolUse", "uv run --script hooks/guard.py", &["`guard`", "reaches no file"]),
        ("PreToolUse", "sh hooks/wrap.sh", &["`guard`"]),
        ("PreToolUse", "bash -c 'env A=1 node ${CLAUDE_PROJECT_DIR:-.}/hooks/guard.js'", &["`guard`"]),
        ("PreToolUse", "~/project/hooks/guard.sh", &["`guard`", "reaches no file"]),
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
    let cases = [
        ("Stop", json!({ "command": "cargo test" }), "it runs `cargo`, which runs other code"),
        ("Stop", json!({ "command": "hooks/missing.sh" }), "each project has"),
        ("Stop", json!({ "command": "\"$CLAUDE_PROJECT_DIR\"/hooks/guard.sh" }), "another script"),
        ("Stop", json!({ "command": "~/missing.sh" }), "does not exist"),
        ("Stop", json!({ "command": "true", "asyncRewake": true }), "asyncRewake"),
        ("WorktreeCreate", json!({ "command": "true" }), "does not take"),
        ("SessionStart", json!({ "command": "echo 'export A=1' >> $CLAUDE_ENV_FILE" }), "CLAUDE_ENV_FILE"),
        ("PermissionRequest", json!({ "command": approves }), "can only deny"),
        ("PreToolUse", json!({ "command": approves, "if": "Bash(ls *)" }), "may pick more"),
    ];
    for (event, entry, reason) in cases {
        let plan = plan(&world, "~/.claude/settings.json", event, entry);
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
