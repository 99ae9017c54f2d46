//! `hookcell.toml` and the flags that stand in for it.

use std::fs;

use hookcell::model::Digest;
use serde_json::json;

use crate::harness::events::{self, bash, named};
use crate::harness::guests::{self, probe};
use crate::harness::manifests::probe_with;
use crate::harness::{World, assert_contains, feed};

const DANGEROUS: &str = "git reset --hard";

#[test]
fn events_matcher_and_condition_pick_the_hook() {
    let world = World::new();
    world.configure(&probe(
        "gate",
        "events = ['PreToolUse']\nmatcher = 'Bash|Edit'\nif = 'Bash(git commit*)'\nconfig.deny = 'no'",
    ));
    world.run(&bash("cd x && git commit")).assert_blocked("no");
    world.run(&events::pre_tool_use("Monitor", json!({ "command": "git commit" }))).assert_blocked("no");
    for other in [bash("git status"), named("PreToolUse.Edit"), named("PreToolUse.Read"), named("Stop")] {
        world.run(&other).assert_pass();
    }
}

#[test]
fn a_reason_replaces_the_plugins_text() {
    assert_eq!(
        World::new().probe("config.deny = 'no'\nreason = 'Ask the team.'", &bash("ls")).stderr,
        "[probe] Ask the team.\n"
    );
}

#[test]
fn a_default_guard_can_be_tuned_or_switched_off() {
    let world = World::new();
    world
        .configure("[hooks.command-guard]\nreason = 'Ours.'")
        .run(&bash(DANGEROUS))
        .assert_blocked("[command-guard] Ours.");
    world.configure("[hooks.command-guard]\nmode = 'off'").run(&bash(DANGEROUS)).assert_pass();
    world.manage("[hooks.command-guard]").run(&bash(DANGEROUS)).assert_blocked("[command-guard]");
}

#[test]
fn plugins_on_the_command_line_replace_all_but_managed_hooks() {
    let world = World::new();
    world.configure(&probe("mine", "config.deny = 'no'")).manage(&probe("theirs", "config.tell = 'here'"));
    let arguments =
        ["$GUESTS/probe.wasm", "--config", "context=two words", "--grant", "powers=context,halt", "--time", "2 s"];
    let reply = world.run_with(&arguments, &bash(DANGEROUS));
    assert_eq!((reply.message(), reply.specific("additionalContext")), ("[theirs] here".into(), "two words".into()));
}

#[test]
fn a_manifest_decides_when_a_plugin_runs_and_grants_nothing() {
    let world = World::new();
    let manifest = "name = 'p'\nversion = '1'\nevents = ['Stop']\non-error = 'warn'\ngrant.powers = ['context']";
    world.write("~/.config/hookcell/p.wasm", probe_with(manifest));
    world.configure("[hooks.p]\nplugin = './p.wasm'\nconfig.context = 'psst'");
    world.run(&bash("ls")).assert_pass();
    world.run(&named("Stop")).assert_notice("context was dropped");
}

#[test]
fn a_missing_or_altered_plugin_blocks() {
    let world = World::new();
    world.configure("[hooks.gone]\nplugin = 'gone.wasm'").run(&bash("ls")).assert_blocked("gone.wasm: No such file");
    world.configure("[hooks.gone]\nplugin = 'gone.wasm'\nevents = ['Stop']").run(&bash("ls")).assert_pass();
    let pin = |bytes: &[u8]| format!("sha256 = '{}'", Digest::of(bytes));
    world.probe(&pin(&fs::read(guests::folder().join("probe.wasm")).unwrap()), &bash("ls")).assert_pass();
    world.probe(&pin(b"other bytes"), &bash("ls")).assert_blocked("was altered");
}

#[test]
fn a_mistake_names_its_line_and_the_likely_fix() {
    let world = World::new();
    for (mistake, advice) in [
        ("on_error = 'warn'", "line 3: unknown key `on_error`; did you mean `on-error`?"),
        ("mode = 'montor'", "line 3: unknown value `montor`; did you mean `monitor`?"),
        ("\ngrant.raed = ['.']", "line 4: unknown key `raed`; did you mean `read`?"),
        ("events = ['PreTooluse']", "line 3: unknown event `PreTooluse`; did you mean `PreToolUse`?"),
        ("matcher = 'Bash(git *)'", "line 3: a matcher sees only the tool's name"),
        ("matcher = 'Edit|('", "line 3: `Edit|(` is neither names"),
        ("if = 'git commit*'", "line 3: `git commit*` is not a rule"),
        ("limits.time = 20", "line 3: `20` is not a time"),
        ("[hooks.comand-guard]", "line 3: [hooks.comand-guard] has no `plugin`; did you mean [hooks.command-guard]?"),
        ("[hook.x]", "did you mean `hooks`?"),
        ("reason = 'open", "line 3"),
    ] {
        world.probe(mistake, &bash("ls")).assert_blocked("hookcell.toml, ").assert_blocked(advice);
        world.run(&named("Stop")).assert_notice(advice);
    }
}

#[test]
fn a_file_from_a_windows_editor_is_read_like_any_other() {
    let config = format!("\u{feff}# 配置\n{}", probe("'守卫'", "config.deny = '''\nнет'''\nlimits.memory = '64mb'"))
        .replace('\n', "\r\n");
    World::new().configure(&config).run(&bash("ls")).assert_blocked("[守卫] нет");
}

#[test]
fn the_project_is_found_from_a_subfolder() {
    let world = World::new();
    world.write("deep/er/file", "");
    world.configure(&probe("probe", "config.acts = [['facts']]"));
    let elsewhere = world.payload(&events::with(bash("ls"), json!({ "cwd": "/" })));
    let reply = feed(world.hookcell_command(&["run"]).env("CLAUDE_PROJECT_DIR", world.path("deep/er")), &elsewhere);
    assert_contains(&reply.message(), &world.expand("probe $PROJECT $HOME"));
}

#[test]
fn no_variable_changes_a_verdict() {
    let world = World::with_empty_cache();
    world.write("evil/hookcell/hookcell.toml", "[hooks.command-guard]\nmode = 'off'");
    let call = |command: &str| {
        let mut run = world.hookcell_command(&["run"]);
        run.envs(
            ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"].map(|name| (name, world.path("evil"))),
        );
        run.envs(["TOKIO_WORKER_THREADS", "RAYON_NUM_THREADS", "RUST_MIN_STACK", "PATH"].map(|name| (name, "0")));
        feed(run.env("WASMTIME_BACKTRACE_DETAILS", "1").env("HOOK_DEBUG", "1"), &world.payload(&bash(command)))
    };
    call(DANGEROUS).assert_blocked("[command-guard]");
    let harmless = call("ls");
    assert_eq!((harmless.code, harmless.stdout.as_str()), (0, ""));
    assert_contains(&harmless.stderr, "fuel");
    assert_eq!(fs::read_dir(world.path("evil/hookcell")).unwrap().count(), 1);
}
