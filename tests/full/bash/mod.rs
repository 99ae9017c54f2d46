//! Unchanged bash scripts, beside the same scripts run natively. Compiling one is slow, so each does several jobs.

use std::fs;

use serde_json::{Value, json};

use crate::harness::events::{self, bash};
use crate::harness::scripts::{LARGE, Script, large_bash};
use crate::harness::{World, assert_contains, tools};

const GIT_STATUS: &str = "grant.exec.status = ['git', 'status', '--short']";
/// The time limit is the only one that depends on how busy the machine is.
const PATIENT: &str = "limits.time = '50s'";

/// Compiles ahead, as `add` does for a user, since a busy machine may need longer than one call has.
fn compiled<'a>(world: &World, script: Script<'a>) -> Script<'a> {
    world.hookcell(&["add", script.wasm.to_str().unwrap(), "--yes"]).assert_success();
    script
}

#[test]
fn the_guard_gives_the_native_verdict_at_every_size() {
    let world = World::new();
    let guard = compiled(&world, world.native_hook("bash", "guard.sh"));
    assert_eq!(guard.assert_same("", &[], &events::named("PreToolUse.Write")).code, 0);
    for bytes in [0].into_iter().chain(LARGE) {
        for (command, code) in [("ls", 0), ("chmod -R 777 build", 2)] {
            assert_eq!(guard.assert_same(PATIENT, &[], &large_bash(bytes, command)).code, code);
        }
    }
}

#[test]
fn the_audit_log_gets_the_native_lines() {
    let world = World::new();
    let audit = compiled(&world, world.native_hook("bash", "audit.sh"));
    let event = |bytes| events::with(large_bash(bytes, "ls"), json!({ "hook_event_name": "PostToolUse" }));
    let refused = audit.sandboxed("", &[], &event(0));
    assert_contains(&refused["messages"].to_string(), "may not write");

    for bytes in [0].into_iter().chain(LARGE) {
        audit.native(&[], &event(bytes)).assert_success();
        let hook = audit.sandboxed(&format!("grant.write = ['logs']\n{PATIENT}"), &[], &event(bytes));
        assert_eq!((&hook["failure"], &hook["refusals"]), (&Value::Null, &json!([])));
        let log = world.read("logs/calls.jsonl");
        // All but the time of day.
        let lines: Vec<_> = log.lines().map(|line| line.split_once("Z\",").unwrap()).collect();
        assert!(lines.len() == 2 && lines[0].0.len() == lines[1].0.len() && lines[0].1 == lines[1].1);
        fs::remove_file(world.path("logs/calls.jsonl")).unwrap();
    }
}

#[test]
fn the_session_context_needs_its_program_and_its_file() {
    let world = World::new();
    tools::succeed(world.command("git").arg("init"));
    world.write("TODO.md", "- [ ] ship it\n- [x] test it\n");
    let script = compiled(&world, world.native_hook("bash", "session-context.sh"));
    let (event, read) = (events::named("SessionStart"), "grant.read = ['TODO.md']");
    let native = script.assert_same(&format!("{read}\n{GIT_STATUS}\ngrant.powers = ['context']"), &[], &event);
    assert_eq!(native.stdout, "Uncommitted:\n?? TODO.md\n?? hooks/\nOpen: ship it\n");
    let failure = |grants| script.sandboxed(grants, &[], &event)["failure"].as_str().unwrap().to_string();
    assert_contains(&failure(read), r#"exec.git = ["git", "status", "--short"]"#);
    assert_contains(&failure(GIT_STATUS), r#"read = ["TODO.md"]"#);
}

#[test]
fn the_shell_behaves_as_bash_or_says_what_it_lacks() {
    let world = World::new();
    tools::succeed(world.command("git").arg("init"));
    world.write("hooks/behaviour.sh", include_str!("behaviour.sh"));
    world.write("hooks/lib/greet.sh", "greet() { echo \"hello from ${BASH_SOURCE[0]}\"; }\n");
    world.write("out/kept.txt", "b\na\n");
    let mut script = compiled(&world, world.script("bash", "hooks/behaviour.sh"));
    script.env = vec![("TZ", "Asia/Kolkata"), ("ROLE", "admin")];
    let event = bash("git push é 你好");

    script.assert_same("grant.env = ['ROLE']", &["facts", "two words"], &event);
    for case in ["time", "stdin", "text", "jq", "backtracking", "limits", "patterns", "exit", "error-trap"] {
        script.assert_same(PATIENT, &[case], &event);
    }
    script.assert_same("grant = { write = ['out'], state = true }", &["files"], &event);
    world.write("out/real/kept.txt", "");
    std::os::unix::fs::symlink("real", world.path("out/link")).unwrap();
    script.assert_same("grant.read = ['out']", &["file-tests"], &event);
    script.assert_same(GIT_STATUS, &["programs"], &event);

    let lacks = [
        ("search", "`git`"),
        ("unknown-filter", "`jq`"),
        ("deep-regex", "Max stack size"),
        ("unknown-escape", "regular expression"),
        ("caught-regex", "regular expression"),
        ("back-reference", "`=~`"),
        ("long-diff", "`diff`"),
        ("unknown-test", "`find`"),
        ("offset", "arithmetic"),
        ("elsewhere", "after `cd"),
    ];
    for (case, lack) in lacks {
        let grants = if case == "search" { "" } else { GIT_STATUS };
        assert_contains(script.sandboxed(grants, &[case], &event)["failure"].as_str().unwrap(), lack);
    }
}
