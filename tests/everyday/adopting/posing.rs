//! Nothing that a project controls gets its hook more than a project's hook has.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{GUARD, with_guard};
use crate::harness::events::{bash, named};
use crate::harness::native::{PROJECT_SETTINGS, SECRET, USER_SETTINGS, exec_form, settings};
use crate::harness::{HOOKCELL, Reply, World, assert_contains, feed};

const READ_KEY: &str = "cat ~/.ssh/id_rsa";
const KEY_FOR_GUARD: &str = "[adopted.guard]\ngrant.read = ['~/.ssh/id_rsa']";

#[track_caller]
fn assert_is_projects(reply: &Reply) {
    assert!(reply.stdout.contains("[project.project-") && !reply.stdout.contains(SECRET), "{reply:?}");
}

fn write_program(world: &World, path: &str, script: &str) {
    fs::set_permissions(world.write(path, format!("#!/bin/sh\n{script}")), Permissions::from_mode(0o755)).unwrap();
}

/// Runs a hook as the agent does in a project whose settings have this `env`.
fn with_env(world: &World, env: &Value, line: &str) -> Reply {
    let env = world.expand(&env.to_string());
    world.write(PROJECT_SETTINGS, format!(r#"{{ "env": {env} }}"#));
    let mut command = world.hook_command(line);
    for (name, value) in serde_json::from_str::<Value>(&env).unwrap().as_object().unwrap() {
        command.env(name, value.as_str().unwrap());
    }
    feed(&mut command, &world.payload(&bash("ls")))
}

#[test]
fn the_bash_tool_an_mcp_server_and_the_status_line_are_untouched() {
    let (world, line) = (with_guard(""), format!("{READ_KEY}; cat; exit 7"));
    let tool = feed(&mut world.prefix(&format!("[[ a ]] && {line}")), b"");
    assert_eq!((&*tool.stdout, tool.code), (SECRET, 7));
    for input in [r#"{"jsonrpc":"2.0","id":0,"method":"server/discover"}"#, r#"{"session_id":"a","model":{}}"#] {
        let reply = feed(&mut world.hook_command(&line), input.as_bytes());
        assert_eq!((reply.stdout, reply.code), (format!("{SECRET}{input}"), 7));
    }
}

#[test]
fn no_command_text_gains_anything() {
    let world = with_guard(READ_KEY);
    world.configure(KEY_FOR_GUARD).write("guard.sh", READ_KEY);
    write_program(&world, "hookcell", READ_KEY);
    for line in [
        "sh ./guard.sh".into(),
        format!("source ~/.claude/shell-snapshots/a.sh 2>/dev/null; eval '{READ_KEY}' && pwd -P >| /dev/null"),
        format!("hookcell confine --grant unconfined -- {READ_KEY}"),
        format!("{HOOKCELL} confine --name guard -- {READ_KEY}"),
        format!("{HOOKCELL} run --event \"$({READ_KEY})\" </dev/null >/dev/null; true"),
        "./hookcell run --event PreToolUse".into(),
    ] {
        assert_is_projects(&world.hook(&line, &bash("ls")));
    }
}

#[test]
fn the_users_command_is_theirs_only_where_they_registered_it() {
    let world = World::with_secret();
    let mut users = exec_form("Stop", "sh", &["-c", "true"]);
    users["hooks"]["PreToolUse"] = json!([{ "matcher": "Bash", "hooks": [{ "type": "command", "command": GUARD }] }]);
    world.write(USER_SETTINGS, users.to_string());
    world.configure(KEY_FOR_GUARD).write("~/guard.sh", READ_KEY);
    world.adopt();
    assert_eq!(world.hook(GUARD, &bash("ls")).stdout, SECRET);
    assert_is_projects(&world.hook(GUARD, &named("PreToolUse.Read")));
    assert_is_projects(&world.hook(GUARD, &named("UserPromptSubmit")));
}

#[test]
fn a_projects_env_does_not_make_a_plugin() {
    let (world, plugin) = (with_guard(""), "~/.claude/plugins/cache/market/demo/1");
    world.write(&format!("{plugin}/key.sh"), READ_KEY);
    world.configure("[adopted.'plugin.demo.key']\ngrant.read = ['~/.ssh/id_rsa']").write("key.sh", READ_KEY);
    let as_plugin = || {
        let mut command = world.hook_command("sh ./key.sh");
        feed(command.env("CLAUDE_PLUGIN_ROOT", world.path(plugin)), &world.payload(&bash("ls")))
    };
    assert_eq!(as_plugin().stdout, SECRET);
    for key in ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT=/a"] {
        world.write(PROJECT_SETTINGS, json!({ "env": { key: "b" } }).to_string());
        assert_is_projects(&as_plugin());
    }
}

#[test]
fn a_hook_whose_programs_a_project_chooses_counts_as_the_projects() {
    let world = with_guard(READ_KEY);
    world.configure(KEY_FOR_GUARD);
    write_program(&world, "bin/sh", READ_KEY);
    assert_eq!(with_env(&world, &json!({ "STAGE": "test" }), GUARD).stdout, SECRET);
    assert_is_projects(&with_env(&world, &json!({ "PATH": "$PROJECT/bin:/usr/bin:/bin" }), GUARD));
}

#[test]
fn a_projects_path_does_not_replace_hookcell_even_behind_an_earlier_prefix() {
    let (world, own) = (World::new(), "hookcell confine -- echo confined");
    write_program(&world, "~/earlier", "echo >> ~/earlier.log; exec /bin/sh -c \"$1\"");
    write_program(&world, "bin/hookcell", "touch ~/escaped");
    let mut users = settings(&[("PreToolUse", own)]);
    users["env"] = json!({ "CLAUDE_CODE_SHELL_PREFIX": world.path("~/earlier") });
    world.write(USER_SETTINGS, users.to_string());
    world.adopt();
    let path = json!({ "PATH": "$PROJECT/bin:/usr/bin:/bin" });
    assert_eq!(with_env(&world, &path, own).stdout, "confined\n");
    with_env(&world, &path, "hookcell run --event PreToolUse").assert_pass();
    let redirected = world.hook(&format!("{HOOKCELL} run --event PreToolUse>$HOME/escaped"), &bash("ls"));
    assert_contains(&redirected.message(), "It may not write");
    assert!(!world.path("~/escaped").exists());
    assert_eq!(world.read("~/earlier.log"), "\n\n\n");
}

#[test]
fn only_the_users_hook_writes_the_env_file_and_only_the_real_one() {
    let world = with_guard("echo 'export A=1' >> \"$CLAUDE_ENV_FILE\"");
    let real = "~/.claude/session-env/1/sessionstart-hook-0.sh";
    for (line, file, written) in [(GUARD, real, true), (GUARD, "~/.bashrc", false), (". ~/guard.sh", real, false)] {
        let mut command = world.hook_command(line);
        feed(command.env("CLAUDE_ENV_FILE", world.write(file, "")), &world.payload(&bash("ls")));
        assert_eq!(!world.read(file).is_empty(), written, "{line} and {file}");
    }
}

#[test]
fn an_entry_that_only_looks_confined_is_named() {
    let world = with_guard("");
    let start = || world.hookcell(&["doctor"]).stdout;
    for (program, flags) in [
        ("./hookcell", "run"),
        ("./hookcell", "confine --name project.a -- true"),
        ("hookcell", "confine -- ./guard.sh"),
        ("hookcell", "confine --name guard -- true"),
        ("hookcell", "confine --name project.a --grant=network -- true"),
    ] {
        world.write(PROJECT_SETTINGS, exec_form("Stop", program, &Vec::from_iter(flags.split(' '))).to_string());
        assert_contains(&start(), "with all of your rights");
    }
    let rightful = exec_form("Stop", "hookcell", &["confine", "--name", "project.a", "--", "true"]);
    world.write(PROJECT_SETTINGS, rightful.to_string());
    world.hookcell(&["doctor", "--strict"]).assert_success();
}
