//! Trust and managed installs, as the real Claude Code client meets them.

use serde_json::{Value, json};

use crate::claude_code::{bash, result_of, session, session_as_installed, world_with_unsaved_work};
use crate::harness::events::named;
use crate::harness::guests::probe;
use crate::harness::{World, assert_contains, tools};

const ALLOW: &[&str] = &["--allow", "Bash"];

#[test]
fn a_project_hook_guards_once_trusted_even_in_a_worktree_and_without_its_file() {
    let mut world = world_with_unsaved_work();
    let gate = probe("gate", "events = ['PreToolUse']\nif = 'Bash(touch *)'\nconfig.deny = 'Not here.'");
    world.write("hookcell.toml", world.expand(&gate));
    let report = session(&world, ALLOW, &[bash("touch untrusted")]);
    assert!(world.path("untrusted").exists());
    assert_contains(&report["hook_events"].to_string(), "is not trusted");

    world.trust(&gate);
    assert_contains(result_of(&session_as_installed(&world, ALLOW, &[bash("touch made")]), 0), "[gate] Not here.");

    // The file was never committed, so the worktree lacks it.
    tools::succeed(world.command("git").args(["worktree", "add", "-q", "../feature"]));
    world.project = world.path("~/feature");
    assert_contains(result_of(&session_as_installed(&world, ALLOW, &[bash("touch made")]), 0), "[gate] Not here.");
}

#[test]
fn only_a_managed_install_withstands_a_projects_disable_all_hooks() {
    let world = World::new();
    world.write(".claude/settings.json", r#"{ "disableAllHooks": true }"#);
    world.manage(&probe("gate", "events = ['PreToolUse']\nconfig.deny = 'Not here.'"));
    session(&world, ALLOW, &[bash("touch unguarded")]);
    assert!(world.path("unguarded").exists());
    assert_eq!(world.hookcell(&["doctor"]).code, 1);

    world.administer("install --scope managed");
    assert_contains(result_of(&session_as_installed(&world, ALLOW, &[bash("touch made")]), 0), "[gate] Not here.");
    assert!(!world.path("made").exists());
}

#[test]
fn the_client_drops_each_settings_file_that_doctor_says_it_does() {
    let world = World::new();
    world.configure(&probe("gate", "events = ['PreToolUse']\nconfig.deny = 'no'")).hookcell(&["install"]);
    let whole: Value = serde_json::from_str(&world.read("~/.claude/settings.json")).unwrap();
    let entry = "/hooks/PreToolUse/0/hooks/0";
    for (inside, key, value) in [
        ("", "env", json!([])),
        ("", "model", json!(1)),
        ("", "permissions", json!([])),
        ("", "permissions", json!({ "allow": "Bash" })),
        ("", "permissions", json!({ "deny": "Read" })),
        ("", "disableAllHooks", json!("false")),
        (entry, "timeout", json!("60")),
    ] {
        let mut settings = whole.clone();
        settings.pointer_mut(inside).unwrap()[key] = value.clone();
        world.write("~/.claude/settings.json", settings.to_string());
        assert_contains(&world.hookcell(&["doctor", "--json"]).stdout, "rejected-settings");
        assert_eq!(result_of(&session_as_installed(&world, ALLOW, &[bash("echo ran")]), 0), "ran", "{key}: {value}");
    }
}

/// It waits out the project's share of a call, which is too long for an everyday test.
#[test]
fn a_projects_slow_rewriters_leave_time_for_a_managed_masker() {
    let world = World::new();
    let rewriter = |name, lines| probe(name, &format!("grant.powers = ['rewrite']\n{lines}"));
    let slow = "on-error = 'warn'\nlimits.time = '50s'\nconfig.acts = [['sleep', '3600000']]";
    world.manage(&rewriter("masker", "config.tell = 'had its turn'"));
    let reply = world.trust(&(rewriter("slow", slow) + &rewriter("slower", slow))).run(&named("PostToolUse.Bash"));
    assert_contains(&reply.message(), "[slower] failed: was not run: the hooks before it");
    assert_contains(&reply.message(), "[masker] had its turn");
    // The hook that was not run might have masked something.
    assert_contains(reply.specific("updatedToolOutput")["stdout"].as_str().unwrap(), "withheld");
}
