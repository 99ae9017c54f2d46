//! What a refusal does to the answer, and what a program under `exec` can reach.

use serde_json::json;

use super::{SECRET, Trial};
use crate::harness::{Reply, World, assert_contains, events, feed};

fn answer(trial: &Trial, script: &str, event: &serde_json::Value) -> Reply {
    let mut command = trial.confined(&["--name", "guard"], script);
    feed(command.env("API_TOKEN", SECRET).env("STRICT", "yes"), &trial.world.payload(event))
}

#[test]
fn a_pass_after_a_refusal_asks_and_a_deny_stands() {
    let (trial, event) = (Trial::new(false), events::bash("ls"));
    answer(&trial, "grep -qs x .env; exit 0", &event).assert_asks("`hookcell allow guard` grants `read = ");
    let denied = answer(&trial, "grep -qs x .env; echo no >&2; exit 2", &event);
    assert_eq!((denied.code, denied.stderr.as_str()), (2, "no\n"));
    answer(&trial, "grep -qs x .env.missing; exit 0", &event).assert_pass();
}

#[test]
fn elsewhere_the_user_is_told_once_a_session() {
    let (trial, event) = (Trial::new(false), events::named("PostToolUse.Bash"));
    answer(&trial, "grep -qs x .env; exit 0", &event).assert_notice("[guard] It may not read");
    answer(&trial, "grep -qs x .env; exit 0", &event).assert_pass();
    let later = events::with(event, json!({ "session_id": "another" }));
    answer(&trial, "grep -qs x .env; exit 0", &later).assert_notice("[guard] It may not read");
}

#[test]
fn a_credential_is_withheld_and_a_script_that_reads_it_is_refused() {
    let (trial, event) = (Trial::new(false), events::bash("ls"));
    let listed = answer(&trial, "env", &event);
    assert!(listed.stdout.contains("STRICT=yes") && !listed.stdout.contains(SECRET), "{listed:?}");
    trial.world.write(".claude/hooks/guard.sh", r#"[ -z "$API_TOKEN" ] || exit 2"#);
    answer(&trial, "sh .claude/hooks/guard.sh", &event).assert_asks(r#"grants `env = ["API_TOKEN"]`"#);
    trial.world.configure("[adopted.guard]\ngrant.env = ['API_TOKEN']");
    assert_eq!(answer(&trial, "sh .claude/hooks/guard.sh", &event).code, 2);
}

#[test]
fn the_refuse_table_narrows_the_standard_grants_without_a_word() {
    let (trial, event) = (Trial::new(false), events::bash("ls"));
    trial
        .world
        .configure("[adopted.guard]\nrefuse = { read = ['~'], write = ['.'], env = ['STRICT'] }\ngrant.read = ['.']");
    let reply = answer(&trial, "(cat open ~/notes.txt; echo x > made; echo $STRICT) 2> /dev/null", &event);
    assert_eq!((reply.stdout.as_str(), trial.world.path("made").exists()), ("harmless\n\n", false));
}

/// The reply of a plugin that runs `script` under these grants, after a tool.
fn under_exec(world: &World, grants: &str, script: &str) -> String {
    let lines = format!("{grants}\ngrant.exec.it = {}", json!(["sh", "-c", format!("({script}) 2> /dev/null")]));
    world.configure_calls(&lines, &[&["exec", "it"]]).run(&events::named("PostToolUse.Bash")).message()
}

#[test]
fn a_plugins_program_and_its_children_get_only_the_hooks_grants() {
    let world = World::new();
    for file in ["open", "docs/page", "~/notes.txt"] {
        world.write(file, format!("<{file}>"));
    }
    world.write("docs/.env", SECRET);
    let script = "cat open docs/page docs/.env ~/notes.txt; echo x > made; echo x > out/made; echo x > $TMPDIR/a && echo temporary";
    let told = under_exec(&world, "grant.read = ['docs']\ngrant.write = ['out']", script);
    assert_contains(&told, "<docs/page>temporary");
    assert!(["<open>", "<~", SECRET].iter().all(|text| !told.contains(text)), "{told}");
    assert_contains(&told, r#"`hookcell allow caller` grants `read = ["open"]`"#);
    assert_eq!([world.path("made").exists(), world.path("out/made").exists()], [false, true]);

    assert_contains(&under_exec(&world, "grant.unconfined = true", "cat docs/.env"), SECRET);
}

#[test]
fn a_plugin_that_passes_after_its_program_was_refused_asks() {
    let world = World::new();
    world.write("open", "");
    world.configure_calls("grant.exec.it = ['cat', 'open']", &[&["exec", "it"]]);
    world.run(&events::bash("ls")).assert_asks("was not free to judge");
}
