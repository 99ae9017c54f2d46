//! What the bundled plugins change in what the real client's model sees.

use serde_json::json;

use crate::claude_code::{bash, result_of, session, world_with_unsaved_work};
use crate::harness::capabilities::eventually;
use crate::harness::{World, assert_contains, tools};
use crate::linters::ruff;

#[test]
fn the_model_gets_the_session_context_and_the_linters_problems() {
    let world = world_with_unsaved_work();
    tools::succeed(world.command("git").args(["checkout", "-qb", "new-parser"]));
    world.write("TODO.md", "- Finish the parser\n");
    // Without this, ruff would look for its settings above the project, and find this repository's.
    world.write("ruff.toml", "");
    world.add_builtin("session-context", "").add_builtin("lint", "");
    let config = world.read("~/.config/hookcell/hookcell.toml");
    world.configure(&config.replace(r#"["ruff","#, &format!("[{:?},", ruff().join("ruff"))));

    let write = ("Write", json!({ "file_path": "$PROJECT/app.py", "content": "import os\n" }));
    let report = session(&world, &["--allow", "Write"], &[write]);
    let seen = format!("{} {}", report["context"], result_of(&report, 0));
    for part in ["Git branch: new-parser", " M work.txt", "Finish the parser", "`os` imported but unused"] {
        assert_contains(&seen, part);
    }
}

#[test]
fn the_model_sees_no_credential_but_in_a_failed_call_of_which_the_user_is_told() {
    let world = World::new();
    let token = ["ghp", &"q7Zk2Lm9Xw4R".repeat(3)].join("_");
    world.add_builtin("redact", "").write("notes.txt", format!("Use {token} here\n"));
    let calls = [
        bash("cat notes.txt"),
        ("Read", json!({ "file_path": "$PROJECT/notes.txt" })),
        ("Grep", json!({ "pattern": "Use", "output_mode": "content" })),
        bash("cat notes.txt; exit 3"),
    ];
    let report = session(&world, &["--allow", "Bash", "Read", "Grep"], &calls);
    for call in 0..3 {
        assert_contains(result_of(&report, call), "Use [redacted] here");
    }
    assert_contains(result_of(&report, 3), &token);
    assert_contains(&report["hook_events"].to_string(), "The model has seen a GitHub token");
}

#[test]
fn a_prompt_with_a_credential_never_reaches_the_model() {
    let world = World::new();
    world.add_builtin("prompt-guard", "").write(".claude/commands/greet.md", "Greet $ARGUMENTS");
    for (prompt, requests) in [("Use PASSWORD=sunshine", 0), ("/greet PASSWORD=sunshine", 0), ("Use $PASSWORD", 1)] {
        assert_eq!(session(&world, &["--prompt", prompt], &[])["requests"], requests, "{prompt}");
    }
}

#[test]
fn the_user_gets_the_turns_timing_and_a_background_hook_outlives_the_client() {
    let world = World::new();
    world.add_builtin("tool-timing", "").add_builtin("audit-log", "background = true");
    let report = session(&world, &["--allow", "Bash"], &[bash("echo one"), bash("echo two")]);
    assert_contains(&report["hook_events"].to_string(), "Bash ×2");
    let log = "~/.local/share/hookcell/state/user.audit-log/audit.jsonl";
    eventually(|| world.read(log).contains("SessionEnd").then_some(()));
}
