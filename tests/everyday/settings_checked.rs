//! A hook's config and time limit are checked before it goes live.

use crate::harness::guests::probe;
use crate::harness::{World, assert_contains};

const MISSPELT_RULE: &str = "[hooks.guard]\nplugin = 'builtin:command-guard'\nconfig.rules.git-discrad = 'ask'";
const MISSPELT_KEY: &str = "[hooks.gate]\nplugin = 'builtin:role-gate'\nmatcher = 'mcp__.*'\nconfig.tool = ['*']";
const TOO_LONG: &str = "[hooks.suite]\ncommand = 'true'\nevents = ['Stop', 'PostToolUse']\nlimits.time = '5m'";

#[test]
fn trust_stage_install_and_doctor_refuse_what_would_fail_on_every_call() {
    for (config, cause) in [(MISSPELT_RULE, "git-discrad"), (MISSPELT_KEY, "`tool`"), (TOO_LONG, "more than the 52s")] {
        let world = World::new();
        world.write("hookcell.toml", config);
        world.hookcell(&["trust", "--yes"]).assert_error(cause);
        world.manage("").hookcell(&["stage", "hookcell.toml"]).assert_error(cause);
        world.configure(config).hookcell(&["install"]).assert_error(cause);
        assert_contains(&world.hookcell(&["doctor"]).stdout, cause);
    }
}

#[test]
fn add_refuses_it_too_and_writes_nothing() {
    let world = World::new();
    world.hookcell(&["add", "$GUESTS/probe.wasm", "--yes", "--config", "tel=x"]).assert_error("rejects its config");
    world.hookcell(&["add", "$GUESTS/probe.wasm", "--yes", "--time", "5m"]).assert_error("only Stop events");
    assert!(!world.path("~/.config/hookcell/hookcell.toml").exists());
    world.hookcell(&["add", "$GUESTS/probe.wasm", "--yes", "--time", "5m", "--event", "Stop"]).assert_success();
}

#[test]
fn the_trial_changes_nothing_and_another_failure_is_not_the_configs() {
    let world = World::new();
    let acts = "config.acts = [['write', '$PROJECT/out/file', 'x']]\ngrant.write = ['$PROJECT/out']";
    let picky = probe("picky", "config.fail = 'no tsconfig.json is named'");
    let reader = probe("reader", "config.fail = 'cannot open config.json'\ngrant.read = ['.']");
    world.trust(&(probe("writer", acts) + &picky + &reader));
    assert!(!world.path("out").exists());
}

#[test]
fn the_error_names_the_file_with_the_mistake() {
    let world = World::new();
    world.write("hookcell.toml", MISSPELT_KEY);
    world.hookcell(&["trust", "--yes"]).assert_error("(in the project's hookcell.toml)");
}
