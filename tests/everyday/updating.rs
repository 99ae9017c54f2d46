//! `update` with local files, and changes to a project's hooks.

use hookcell::model::Digest;
use serde_json::{Value, json};

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::{World, assert_contains};
use crate::managing::{CONFIG, GATE, with_gate};

/// A world in which a plugin with `old` in its manifest was added, and whose file now has `new`.
fn upgraded(old: &str, flags: &[&str], new: &str) -> World {
    let world = World::new();
    world.write("gate.wasm", blocker_with(&format!("name = 'gate'\nversion = '1'\n{old}")));
    world.hookcell(&[&["add", "gate.wasm", "--yes"], flags].concat()).assert_success();
    world.write("gate.wasm", blocker_with(&format!("name = 'gate'\nversion = '2'\n{new}")));
    world
}

fn gate(world: &World) -> Value {
    world.hookcell(&["inspect", "gate", "--json"]).assert_success().json()
}

#[test]
fn a_version_that_asks_for_no_more_needs_no_yes() {
    let world = upgraded("grant.read = ['a', 'b']", &[], "grant.read = ['b']");
    let before = world.read(CONFIG);
    assert_contains(&world.hookcell(&["update", "--dry-run"]).assert_success().stdout, "Gives up read a");
    assert_eq!(world.read(CONFIG), before);
    world.hookcell(&["update"]).assert_success();
    let gate = gate(&world);
    assert_eq!((&gate["manifest"]["version"], &gate["grant"]), (&json!("2"), &json!({ "read": ["b"] })));
    assert_contains(&world.hookcell(&["update"]).assert_success().stdout, "is up to date");
}

#[test]
fn whatever_a_version_asks_beyond_the_old_needs_a_new_yes() {
    for (old, new, shown) in [
        ("grant.read = ['src']", "grant.read = ['src', '~/.ssh']", "May now  read ~/.ssh"),
        ("grant.exec.a = ['git', 'status']", "grant.exec.a = ['git', 'push']", "run `git push`"),
        ("", "grant.powers = ['approve']", "without your permission prompt"),
        ("events = ['Stop']", "", "on every event (before: on Stop)"),
        ("", "matcher = 'Edit'", "for Edit"),
        ("", "on-error = 'warn'", "the action goes ahead"),
        ("limits.time = '1s'", "limits.time = '50s'", "time 50s (before: time 1s)"),
    ] {
        let world = upgraded(old, &[], new);
        let before = world.read(CONFIG);
        let refused = world.hookcell(&["update", "gate"]);
        refused.assert_error("agree with --yes");
        assert_contains(&refused.stdout, shown);
        assert_eq!(world.read(CONFIG), before);
        world.hookcell(&["update", "--yes"]).assert_success();
        assert_eq!(gate(&world)["manifest"]["version"], "2");
    }
}

#[test]
fn what_a_person_chose_outlasts_an_update() {
    let flags = ["--only-granted", "--grant", "read=mine", "--matcher", "Edit", "--config", "a=1"];
    let old = "matcher = 'Bash'\ngrant.read = ['.']\ngrant.notify = true";
    let world = upgraded(old, &flags, "matcher = 'Read'\ngrant.read = ['.', 'new']\ngrant.notify = true");
    world.configure(&world.read(CONFIG).replace("\"\nmatcher", "\" # reviewed\n# Only edits\nmatcher"));
    let before = world.read(CONFIG);
    let old_digest = gate(&world)["sha256"].as_str().unwrap().to_string();
    world.hookcell(&["update", "--yes"]).assert_success();
    let expected = before.replace(&old_digest, gate(&world)["sha256"].as_str().unwrap());
    assert_eq!(world.read(CONFIG), expected.replace(r#"["mine"]"#, r#"["mine", "new"]"#));
}

#[test]
fn an_update_leaves_a_tidy_file() {
    let world = upgraded("limits.time = '1s'", &[], "limits = { time = '1s', stops = 1 }\ngrant.exec.a = ['ls']");
    world.hookcell(&["update", "--yes"]).assert_success();
    assert_contains(
        &world.read(CONFIG),
        "limits = { time = \"1s\", stops = 1 }\n\n[hooks.gate.grant]\nexec.a = [\"ls\"]\n",
    );
}

#[test]
fn a_hook_moves_to_another_source() {
    let (world, next) = (upgraded("", &[], ""), blocker_with("name = 'other'\nversion = '3'"));
    world.write("next.wasm", &next);
    world.hookcell(&["update", "gate", "--to", "next.wasm"]).assert_success();
    let expected = format!("[hooks.gate]\nplugin = \"~/project/next.wasm\"\nsha256 = \"{}\"\n", Digest::of(&next));
    assert_eq!(world.read(CONFIG), expected);
}

#[test]
fn one_hook_that_fails_does_not_hold_back_the_others() {
    let world = upgraded("", &[], "");
    let gone = format!("[hooks.gone]\nplugin = 'gone.wasm'\nsha256 = '{}'\n", Digest::of(b""));
    world.configure(&(gone + &world.read(CONFIG))).hookcell(&["update"]).assert_error("`gone` was not updated");
    assert_eq!(gate(&world)["manifest"]["version"], "2");
}

#[test]
fn a_project_stays_trusted_through_its_users_own_changes() {
    let world = with_gate();
    world.write("deep/file", "");
    let mut add = world.hookcell_command(&["add", "../gate.wasm", "--scope", "project", "--yes"]);
    crate::harness::feed(add.current_dir(world.path("deep")), b"").assert_success();
    assert_contains(&world.read("hookcell.toml"), "plugin = \"./gate.wasm\"");
    world.run(&bash("ls")).assert_blocked("[gate]");
    world.write("gate.wasm", blocker_with(&GATE.replace("1.0", "2")));
    world.hookcell(&["update"]).assert_error("agree with --yes");
    assert_eq!(gate(&world)["manifest"]["version"], "1.0");
    world.hookcell(&["update", "--yes"]).assert_success();
    assert_eq!(gate(&world)["manifest"]["version"], "2");
    assert_contains(&world.hookcell(&["trust"]).assert_success().stdout, "Already trusted");
    world.hookcell(&["remove", "gate"]).assert_success();
    world.run(&bash("ls")).assert_pass();
}

#[test]
fn a_change_approves_nothing_else_in_a_project() {
    for was_trusted in [false, true] {
        let world = with_gate();
        if was_trusted {
            world.trust("");
        }
        world.write("hookcell.toml", format!("[hooks.planted]\nplugin = 'gate.wasm'\nsha256 = '{}'", Digest::of(b"")));
        assert_contains(&world.hookcell(&["update"]).assert_success().stdout, "Nothing to update");
        let added = world.hookcell(&["add", "gate.wasm", "--scope", "project", "--yes"]);
        assert_contains(&added.assert_success().stderr, "run `hookcell trust`");
        world.run(&bash("ls")).assert_notice("hookcell trust");
        assert_contains(&world.hookcell(&["list"]).assert_success().stderr, "hookcell trust");
    }
}

#[test]
fn a_builtin_gains_the_events_that_this_version_asks_for() {
    let world = World::new();
    world.configure("[hooks.redact]\nplugin = 'builtin:redact'\nevents = ['PostToolUse']\ngrant.powers = ['rewrite']");
    let report =
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>\nDB_PASSWORD=sunshine" });
    world.run(&report).assert_pass();
    world.hookcell(&["update", "redact", "--yes"]).assert_success();
    world.run(&report).assert_blocked("[redact]");
}
