//! The edit that a guard's hint names is made, and must relax the rule.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{World, assert_contains, events};

fn force_push() -> Value {
    events::bash("git push --force")
}

/// Does what the hint says to the file that it names. `config` is the last table or line of that file.
fn follow(world: &World, hint: &str) {
    let line = hint.split('`').nth(1).unwrap();
    let named = hint.split([' ', ',']).find(|word| word.contains("hookcell.toml")).unwrap().trim_end_matches('.');
    let file = named.strip_prefix("/etc/").map_or_else(|| world.path(named), |rest| world.etc().join(rest));
    let text = fs::read_to_string(&file).unwrap_or_default();
    let edited = if hint.contains("a new table at the end") {
        let table = hint.rsplit(['[', ']']).nth(1).unwrap();
        format!("{text}\n[{table}]\n{line}\n")
    } else if hint.contains("among the `rules`") {
        text.replace("rules = { ", &format!("rules = {{ {line}, "))
    } else {
        text.replace("config = { ", &format!("config = {{ {line}, "))
    };
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, edited).unwrap();
    if hint.contains("`hookcell trust`") {
        world.hookcell(&["trust", "--yes"]).assert_success();
    }
}

#[track_caller]
fn relax(world: &World) -> String {
    let hint = world.run(&force_push()).assert_blocked("git-force-push").message();
    follow(world, &hint);
    world.run(&force_push()).assert_asks("git-force-push");
    hint
}

#[test]
fn for_a_default_guard_with_no_table() {
    relax(&World::new());
}

#[test]
fn for_each_file_whatever_its_config_holds() {
    for config in ["", "config = { paths = [] }", "config = { rules = { git-clean = 'ask' } }"] {
        let hook = |name| format!("[hooks.{name}]\nplugin = 'builtin:command-guard'\n{config}\n");
        relax(World::new().configure(&hook("command-guard")));
        relax(World::new().configure("[hooks.command-guard]\nmode = 'off'").trust(&hook("team")));
        assert_contains(&relax(World::new().manage(&hook("command-guard"))), "administrator");
    }
}

#[test]
fn for_the_command_line() {
    let world = World::new();
    let hint = world.run_with(&["builtin:command-guard"], &force_push()).assert_blocked("git-force-push").message();
    let words: Vec<_> =
        ["builtin:command-guard"].into_iter().chain(hint.split('`').nth(1).unwrap().split(' ')).collect();
    world.run_with(&words, &force_push()).assert_asks("git-force-push");
}

#[test]
fn where_nobody_can_be_asked_it_turns_the_rule_off() {
    let world = World::new();
    let prompt = events::with(events::named("UserPromptSubmit"), json!({ "prompt": "see @.env" }));
    follow(&world, &world.run(&prompt).assert_blocked("attach-secret").message());
    world.run(&prompt).assert_pass();
}
