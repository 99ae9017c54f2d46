//! Each agent's settings: installed in its own form, run once, and kept from plugins and from the agent itself.

use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::harness::feed;

const FILES: [&str; 4] =
    ["~/.codex/hooks.json", "~/.gemini/settings.json", "~/.copilot/hooks/hookcell.json", "~/.cursor/hooks.json"];

/// The entry in a settings file for the event before a tool.
fn entry(world: &World, file: &str) -> Option<Value> {
    let settings: Value = serde_json::from_slice(&fs::read(world.path(file)).ok()?).unwrap();
    let first = ["PreToolUse", "BeforeTool", "preToolUse"].iter().find_map(|name| settings["hooks"][name].get(0))?;
    Some(first.pointer("/hooks/0").unwrap_or(first).clone())
}

fn call_entry(world: &World, entry: &Value, sent: &Value) -> Reply {
    feed(
        world.command("sh").args(["-c", entry["command"].as_str().or(entry["bash"].as_str()).unwrap()]),
        &world.payload(sent),
    )
}

#[test]
fn each_entry_has_its_agents_units_and_blocks_in_its_form() {
    let options = [
        json!({ "timeout": 60, "onFailure": "block" }),
        json!({ "timeout": 60000 }),
        json!({ "timeoutSec": 60, "env": { "BASH_ENV": "" } }),
        json!({ "timeout": 60, "failClosed": true }),
    ];
    for ((agent, file), options) in OTHERS.into_iter().zip(FILES).zip(options) {
        let world = World::new();
        world.hookcell(&["install", "--agent", agent]).assert_success();
        assert_contains(&world.hookcell(&["install", "--agent", agent]).stdout, "Already installed");
        let installed = entry(&world, file).unwrap();
        let key = if agent == "copilot" { "bash" } else { "command" };
        assert_eq!(installed, with(options, json!({ "type": "command", key: installed[key] })));
        assert_denied(agent, &call_entry(&world, &installed, &shell(agent, "git reset --hard")), "[command-guard]");
        world.hookcell(&["uninstall", "--agent", agent]).assert_success();
        assert_eq!(entry(&world, file), None);
    }
}

#[test]
fn comments_and_other_hooks_survive() {
    let world = World::new();
    for (agent, file, theirs) in [
        ("gemini", FILES[1], "{\n  // mine\n  \"theme\": \"a//b\" /* é */\n}\n"),
        (
            "cursor",
            FILES[3],
            "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      { \"command\": \"./a.sh\" }\n    ]\n  }\n}\n",
        ),
    ] {
        world.write(file, theirs);
        world.hookcell(&["install", "--agent", agent]).assert_success();
        assert_contains(&world.read(file), "--event Stop");
        world.hookcell(&["uninstall", "--agent", agent]).assert_success();
        assert_eq!(world.read(file), theirs);
    }
}

#[test]
fn the_user_hears_of_other_agents_and_of_what_is_left_to_do() {
    let world = World::new();
    world.write("~/.codex/config.toml", "");
    assert_contains(&world.hookcell(&["install"]).stdout, "hookcell install --agent codex");
    assert_contains(&world.hookcell(&["install", "--agent", "codex"]).stdout, "/hooks");
    assert!(!world.hookcell(&["install"]).stdout.contains("--agent codex"));
    world.write(FILES[1], r#"{"hooksConfig": {"enabled": false}}"#);
    assert_contains(&world.hookcell(&["install", "--agent", "gemini"]).stderr, "hooksConfig.enabled");
    world.hookcell(&["install", "--agent", "codex", "--scope", "local"]).assert_error("--scope user");
}

#[test]
fn a_managed_install_refuses_a_binary_that_other_users_cannot_run() {
    let world = World::new();
    world.manage("");
    let private = world.path("~/private/hookcell");
    hookcell::store::files::make_private_folder(private.parent().unwrap()).unwrap();
    fs::hard_link(crate::harness::HOOKCELL, &private).unwrap();
    feed(world.command(private).args(["install", "--scope", "managed"]), b"").assert_error("closed to them");
    assert!(!world.etc().join("claude-code").exists());
}

#[test]
fn hooks_run_once_after_any_order_of_install_and_uninstall() {
    for (agent, own) in [("copilot", FILES[2]), ("cursor", FILES[3])] {
        let world = World::new();
        let denials = || {
            let entries = [own, ".claude/settings.local.json"].into_iter().filter_map(|file| entry(&world, file));
            let replies = entries.map(|entry| call_entry(&world, &entry, &shell(agent, "git reset --hard")));
            replies.filter(|reply| reply.stdout.contains("[command-guard]")).count()
        };
        let (for_claude, for_agent) = (["--scope", "local"], ["--agent", agent]);
        for (command, flags) in [
            ("install", for_claude),
            ("install", for_agent),
            ("uninstall", for_claude),
            ("install", for_claude),
            ("uninstall", for_agent),
            ("install", for_agent),
        ] {
            world.hookcell(&[command, flags[0], flags[1]]).assert_success();
            assert_eq!(denials(), 1, "{agent} after {command} {flags:?}");
        }
        // An entry that will not run is none to step aside for.
        world.write(own, world.read(own).replace("/hookcell run", "/gone/hookcell run"));
        assert_eq!(denials(), 1);
    }
}

#[test]
fn no_variable_makes_an_entry_step_aside() {
    let world = World::new();
    let moved = |arguments: &[&str], input: &[u8]| {
        feed(world.hookcell_command(arguments).env("COPILOT_HOME", world.path("forged")), input)
    };
    moved(&["install", "--agent", "copilot"], b"").assert_success();
    let sent = world.payload(&shell("copilot", "git reset --hard"));
    assert_denied("copilot", &moved(&["run", "--event", "PreToolUse"], &sent), "[command-guard]");
}

#[test]
fn an_entry_does_not_step_aside_for_one_on_another_event() {
    let world = World::new();
    world.hookcell(&["install", "--agent", "cursor"]).assert_success();
    let read = payload("cursor", "beforeTabFileRead", json!({ "file_path": world.write(".env", "A=1") }));
    assert_denied("cursor", &world.run(&read), "[secret-guard]");
}

#[test]
fn neither_an_agent_nor_a_plugin_may_change_any_agents_settings() {
    use hookcell::agent::{Agent, SettingsScope};
    use hookcell::store::BaseFolders;
    let world = World::new();
    let in_project = [".codex/hooks.json", ".gemini/settings.json", ".github/hooks/a.json", ".cursor/hooks.json"];
    let switches = ["~/.codex/config.toml", "~/.gemini/trustedFolders.json", "~/.copilot/settings.json"];
    let mut paths: Vec<_> = in_project.into_iter().chain(switches).map(|file| world.path(file)).collect();
    for (agent, scope) in Agent::ALL
        .into_iter()
        .flat_map(|it| [SettingsScope::User, SettingsScope::Local, SettingsScope::Managed].map(|s| (it, s)))
    {
        paths.extend(agent.settings_file(scope, BaseFolders { home: &world.home, root: &world.project }));
    }
    for path in &paths {
        let write = call("gemini", "write_file", json!({ "file_path": path, "content": "{}" }));
        assert_denied("gemini", &world.run(&write), "-guard]");
    }
    for path in paths.iter().filter(|path| path.starts_with(&world.home)) {
        let path = world.write(path.to_str().unwrap(), "{}");
        let acts = [&*format!("write {} x", path.display()), &world.expand("write $PROJECT/plain x")];
        world.acts("grant.write = ['~']", acts);
        assert_eq!((&*fs::read_to_string(path).unwrap(), &*world.read("plain")), ("{}", "x"));
    }
}

#[test]
fn the_file_that_each_agent_is_installed_in_is_guarded() {
    let help = World::new().hookcell(&["install", "--agent", "?"]).stderr;
    let agents = help.split_once("[possible values: ").unwrap().1.split_once(']').unwrap().0;
    for agent in agents.split(", ") {
        let world = World::new();
        let said = world.hookcell(&["install", "--agent", agent]).stdout;
        let file = said.lines().find_map(|line| line.strip_prefix("Installed in ")).unwrap();
        let write = crate::harness::events::pre_tool_use("Write", json!({ "file_path": file, "content": "" }));
        world.run(&write).assert_asks("hook-settings");
    }
}
