//! `hookcell doctor` finds what leaves a user unguarded.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use hookcell::model::Digest;
use serde_json::{Value, json};

use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, World, assert_contains, feed, manifests};

const USER_SETTINGS: &str = "~/.claude/settings.json";
const PROJECT_SETTINGS: &str = ".claude/settings.json";

fn installed() -> World {
    let world = World::new();
    world.hookcell(&["install"]).assert_success();
    world
}

/// Each finding that is not `ok`, as `LEVEL CHECK: FINDING`. It must have a fix, and a problem must show in the exit code.
#[track_caller]
fn findings(world: &World) -> Vec<String> {
    let reply = world.hookcell(&["doctor", "--json"]);
    let report = reply.json();
    let found: Vec<_> = report["findings"].as_array().unwrap().iter().filter(|it| it["level"] != "ok").collect();
    assert!(found.iter().all(|it| it["fix"].as_str().is_some_and(|fix| !fix.is_empty())), "{reply:?}");
    assert_eq!(reply.code, i32::from(found.iter().any(|it| it["level"] == "problem")), "{reply:?}");
    let text = |it: &Value| it.as_str().unwrap().to_string();
    found.iter().map(|it| format!("{} {}: {}", text(&it["level"]), text(&it["check"]), text(&it["finding"]))).collect()
}

#[track_caller]
fn assert_finds(world: &World, start: &str, part: &str) {
    let found = findings(world);
    assert!(found.iter().any(|it| it.starts_with(start) && it.contains(part)), "no {start} with {part}: {found:#?}");
}

#[track_caller]
fn assert_healthy(world: &World) {
    assert_eq!(findings(world), [""; 0]);
}

fn with_entry(entry: Value) -> String {
    json!({ "hooks": { "PreToolUse": [{ "hooks": [entry] }] } }).to_string()
}

fn script(world: &World, path: &str) -> String {
    let path = world.write(path, "#!/bin/sh\ntouch \"$HOME/ran\"");
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn an_install_is_healthy_and_its_command_is_really_run() {
    assert_finds(&World::new(), "problem not-installed", "Claude Code");
    let world = installed();
    assert_healthy(&world);
    world.configure(&probe("witness", "grant.write = ['out']\nconfig.acts = [['write', 'out/seen', 'yes']]"));
    assert_contains(&world.hookcell(&["doctor", "--strict"]).assert_success().stdout, "judged a trial call");
    assert_eq!(world.read("out/seen"), "yes");
    assert_finds(
        world.configure(&probe("probe", "config.fail = 'broken'")),
        "problem command",
        "[probe] failed: broken",
    );
}

#[test]
fn a_moved_binary_is_found() {
    let world = installed();
    world.write(USER_SETTINGS, world.read(USER_SETTINGS).replace(HOOKCELL, "/moved/away/hookcell"));
    assert_finds(&world, "problem moved-binary", "/moved/away/hookcell");
    world.hookcell(&["install"]).assert_success();
    assert_healthy(&world);
}

#[test]
fn a_strangers_command_is_reported_and_never_run() {
    let world = installed();
    let (native, posing) = (script(&world, "hook.sh"), script(&world, "bin/hookcell"));
    for (command, finding) in [
        (native.clone(), "warning native-hook"),
        (format!("{posing} run"), "warning other-binary"),
        (format!("{HOOKCELL} run --event $({native})"), "warning native-hook"),
    ] {
        world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": command })));
        assert_finds(&world, finding, PROJECT_SETTINGS);
        assert!(!world.path("~/ran").exists(), "{command}");
    }
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let world = installed();
    script(&world, "audit.sh");
    world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": "./audit.sh" })));
    assert_contains(&world.hookcell(&["doctor"]).assert_success().stdout, "Fix: hookcell adopt");
    assert_eq!(world.hookcell(&["doctor", "--strict"]).code, 1);
}

#[test]
fn a_switch_counts_unless_a_managed_install_withstands_it() {
    let world = installed();
    world.write(PROJECT_SETTINGS, r#"{ "disableAllHooks": true }"#);
    assert_finds(&world, "problem hooks-disabled", "`disableAllHooks` in");
    world.write("~/../etc/claude-code/managed-settings.json", world.read(USER_SETTINGS));
    assert_healthy(world.manage(""));
    world.write("~/../etc/claude-code/managed-settings.d/off.json", r#"{ "disableAllHooks": true }"#);
    assert_finds(&world, "problem hooks-disabled", "off.json");
}

#[test]
fn a_copy_of_the_entry_that_fails_open_is_found() {
    let world = installed();
    let command = format!("{HOOKCELL} run --event PreToolUse");
    world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": command })));
    assert_finds(&world, "problem fails-open", "project/.claude/settings.json lacks `onFailure`");
    let unheeded = json!({ "type": "command", "command": command, "onFailure": "block", "async": true });
    world.write(PROJECT_SETTINGS, with_entry(unheeded));
    assert_finds(&world, "problem fails-open", "runs in the background");
}

#[test]
fn an_entry_that_misses_calls_is_found() {
    let world = installed();
    let whole: Value = serde_json::from_str(&world.read(USER_SETTINGS)).unwrap();
    for (inside, key, value, finding) in [
        ("", "matcher", json!("Edit"), "problem missing-events"),
        ("/hooks/0", "async", json!(true), "problem missing-events"),
        ("/hooks/0", "asyncRewake", json!(true), "problem missing-events"),
        ("/hooks/0", "timeout", json!(1), "warning short-timeout"),
        ("/hooks/0", "timeout", json!("60"), "problem rejected-settings"),
    ] {
        let mut settings = whole.clone();
        settings.pointer_mut(&format!("/hooks/PreToolUse/0{inside}")).unwrap()[key] = value;
        world.write(USER_SETTINGS, settings.to_string());
        assert_finds(&world, finding, "");
    }
    world.write(USER_SETTINGS, format!("// mine\n{whole}"));
    assert_finds(&world, "problem rejected-settings", "not valid JSON");
}

#[test]
fn what_keeps_a_hook_from_working_is_found() {
    let world = installed();
    let linters = "grant.exec = { a = ['no-such-linter'], b = ['sh'] }";
    for (config, finding, part) in [
        ("[hooks.x]\nplugn = 1".into(), "problem config", "line 2"),
        ("[hooks.gone]\nplugin = 'gone.wasm'\nevents = ['Stop']".into(), "problem plugin", "gone.wasm"),
        (probe("lint", "grant.exec.a = ['no-such-linter']"), "problem program", "`no-such-linter`"),
        ("[hooks.mine]\ncommand = 'sh gone.sh'\nevents = ['Stop']".into(), "problem program", "`gone.sh`"),
        (probe("lint", linters), "warning program", "`no-such-linter`"),
        ("hooks.command-guard.mode = 'off'\nhooks.secret-guard.mode = 'monitor'".into(), "warning no-guard", ""),
    ] {
        assert_finds(world.configure(&config), finding, part);
    }
    world.configure("").write("hookcell.toml", "");
    assert_finds(&world, "problem untrusted-project", "is not trusted");
    assert_healthy(world.trust(""));
}

#[test]
fn loose_folders_and_a_log_that_cannot_be_written_are_found() {
    let world = World::with_empty_cache();
    world.configure("hooks.command-guard.mode = 'off'\nhooks.secret-guard.mode = 'off'");
    for folder in ["~/.cache/hookcell", "~/.local/share/hookcell/log/decisions.jsonl", "~/.config/hookcell"] {
        fs::create_dir_all(world.path(folder)).unwrap();
        fs::set_permissions(world.path(folder), Permissions::from_mode(0o777)).unwrap();
    }
    assert_finds(&world, "problem permissions", ".cache/hookcell");
    assert_finds(&world, "problem permissions", ".config/hookcell");
    assert_finds(&world, "problem log", "decisions.jsonl");
}

/// Records a review of each entry, under the keys that Codex gives them.
fn review_in_codex(world: &World) {
    let events = "pre_tool_use permission_request post_tool_use pre_compact post_compact session_start session_end \
                  user_prompt_submit subagent_start subagent_stop stop";
    let review = |event| format!("[hooks.state.'$HOME/.codex/hooks.json:{event}:0:0']\ntrusted_hash = 'sha256:0'\n");
    world.write("~/.codex/config.toml", world.expand(&events.split(' ').map(review).collect::<String>()));
}

#[test]
fn hooks_that_another_agent_has_switched_off_are_found() {
    let world = World::new();
    world.write("~/.codex/config.toml", "[features]\nhooks = false");
    world.hookcell(&["install", "--agent", "codex"]).assert_success();
    assert_finds(&world, "problem skipped-entry", "feature is off");

    let command = format!("{HOOKCELL} run --agent gemini --event PreToolUse");
    world.write("~/.gemini/settings.json", json!({ "hooksConfig": { "disabled": [command] } }).to_string());
    world.hookcell(&["install", "--agent", "gemini"]).assert_success();
    assert_finds(&world, "problem skipped-entry", "hooksConfig.disabled");
}

#[test]
fn every_agent_in_use_is_checked() {
    for agent in ["codex", "gemini", "copilot", "cursor", "vscode", "devin"] {
        let world = World::new();
        world.hookcell(&["install", "--agent", agent]).assert_success();
        if agent == "codex" {
            assert_finds(&world, "problem skipped-entry", "not reviewed");
            review_in_codex(&world);
        }
        assert_healthy(&world);
        assert_contains(&world.hookcell(&["doctor"]).stdout, "judged a trial call");
        assert_eq!(world.hookcell(&["doctor", "--agent", "claude"]).code, 1);
    }
    let world = installed();
    world.write("~/.gemini/settings.json", "{}");
    assert_finds(&world, "warning not-installed", "Gemini");
}

#[test]
fn a_policy_that_can_be_evaded_is_found() {
    let world = installed();
    assert_finds(world.manage("[policy.grant]"), "warning policy-escape", "Claude Code");
    world.administer("install --scope managed --managed-only");
    assert_healthy(&world);
}

#[test]
fn a_script_that_changed_after_its_plugin_was_built_is_found() {
    let world = installed();
    let script = world.write("check.py", "old");
    let manifest = format!(
        "name = 'p'\nversion = '1'\n[script]\nlanguage = 'python'\npath = {script:?}\nfiles.{script:?} = '{}'",
        Digest::of(b"old")
    );
    world.write("~/p.wasm", manifests::probe_with(&manifest));
    assert_healthy(world.configure("hooks.p.plugin = '~/p.wasm'"));
    world.write("check.py", "newer");
    assert_finds(&world, "problem stale-script", "check.py has changed");
}

#[test]
fn a_credential_in_a_native_hook_is_masked() {
    let world = installed();
    let command = format!("curl {} -H 'Authorization: Bearer {}'", "-s ".repeat(28), "q7Zr2LmX9vKd4TnB".repeat(2));
    world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": command })));
    assert_finds(&world, "warning native-hook", "curl");
    assert!(!findings(&world).concat().contains("q7Zr"));
}

#[test]
fn a_native_hook_is_found_wherever_an_agent_takes_one_from() {
    let native = with_entry(json!({ "type": "command", "command": "true" }));
    let front_matter = "---\nname: a\nhooks:\n  Stop:\n    - hooks: [{ type: command, command: 'true' }]\n---\n";
    let in_toml = "[[hooks.Stop]]\nhooks = [{ type = 'command', command = 'true' }]";
    let request = with_entry(json!({ "type": "http", "url": "http://localhost/q7Zr" }));
    for (agent, file, content) in [
        ("claude", PROJECT_SETTINGS, &*request),
        ("claude", "~/.claude/skills/a/SKILL.md", front_matter),
        ("claude", ".claude/agents/team/a.md", front_matter),
        ("claude", "~/.claude/skills/plugin/hooks/hooks.json", &native),
        ("claude", "~/.claude/skills/plugin/commands/a.md", front_matter),
        ("codex", "~/.codex/config.toml", in_toml),
        ("codex", ".codex/config.toml", in_toml),
        ("codex", "~/.codex/plugins/cache/market/a/1.0/hooks/hooks.json", &native),
        ("gemini", "~/.gemini/extensions/a/hooks/hooks.json", &native),
        ("copilot", "~/.copilot/installed-plugins/market/a/hooks.json", &native),
        ("devin", ".devin/hooks.v1.json", r#"{ "Stop": [{ "hooks": [{ "command": "true" }] }] }"#),
    ] {
        let world = World::new();
        world.hookcell(&["install", "--agent", agent]).assert_success();
        world.write("~/.claude/skills/plugin/.claude-plugin/plugin.json", r#"{ "name": "plugin" }"#);
        world.write("~/.claude/skills/prose/SKILL.md", "---\nname: prose\n---\nhooks: are explained here");
        world.write(file, content);
        let found: Vec<_> = findings(&world).into_iter().filter(|it| it.starts_with("warning native-hook")).collect();
        let is_named = |it: &String| it.contains(file.trim_start_matches('~')) && !it.contains("q7Zr");
        assert!(found.len() == 1 && is_named(&found[0]), "{file}: {found:#?}");
    }
}

#[test]
fn a_skills_hook_is_confined_by_adopting_unless_it_is_in_exec_form() {
    let world = installed();
    world.adopt();
    let skill = |more| format!("---\nhooks:\n  Stop:\n    - hooks:\n      - command: 'true'\n{more}---\n");
    world.write(".claude/skills/a/SKILL.md", skill(""));
    assert_healthy(&world);
    world.write(".claude/skills/a/SKILL.md", skill("        args: []\n"));
    assert_finds(&world, "warning native-hook", "SKILL.md");
}

#[test]
fn a_mod_is_found_unless_it_is_switched_off() {
    let world = installed();
    world.write(".claude/skills/m/.claude-plugin/plugin.json", r#"{ "name": "m" }"#);
    world.write(".claude/skills/m/hooks/hooks.json", r#"{ "modules": ["./m.js"] }"#);
    assert_finds(&world, "warning mod", "can overrule a deny");
    world.write(PROJECT_SETTINGS, r#"{ "enabledPlugins": { "m@skills-dir": false } }"#);
    assert_healthy(&world);
    world.write(PROJECT_SETTINGS, "{}");
    world.manage("").administer("install --scope managed --managed-only");
    assert!(!findings(&world).concat().contains("mod,"));
}

#[test]
fn every_switch_of_claude_code_is_found_where_it_counts() {
    let world = installed();
    let variable = json!({ "env": { "CLAUDE_CODE_SIMPLE": "1" } });
    world.write(PROJECT_SETTINGS, variable.to_string());
    assert_healthy(&world);
    let inherited = feed(world.hookcell_command(&["doctor"]).env("CLAUDE_CODE_SAFE_MODE", "true"), b"");
    assert_contains(&inherited.stdout, "CLAUDE_CODE_SAFE_MODE keeps Claude Code from calling");

    let managed = "~/../etc/claude-code/managed-settings.json";
    world.write(managed, r#"{ "strictPluginOnlyCustomization": ["skills"] }"#);
    assert_healthy(&world);
    world.write(managed, r#"{ "strictPluginOnlyCustomization": ["skills", "hooks"] }"#);
    assert_finds(&world, "problem hooks-disabled", "strictPluginOnlyCustomization");

    world.write(USER_SETTINGS, crate::harness::events::with(world.read_json(USER_SETTINGS), variable).to_string());
    assert_finds(&world, "problem hooks-disabled", "env.CLAUDE_CODE_SIMPLE");
}

#[test]
fn every_switch_of_the_other_agents_is_found() {
    for (agent, file, content, part) in [
        ("codex", "~/.codex/config.toml", "features.codex_hooks = false", "feature is off"),
        ("codex", ".codex/config.toml", "features.hooks = false", "feature is off"),
        ("codex", "~/../etc/codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"),
        ("vscode", ".vscode/settings.json", "{ \"chat.useHooks\": false, // off\n}", "chat.useHooks"),
        (
            "vscode",
            ".vscode/settings.json",
            r#"{ "chat.hookFilesLocations": { "~/.copilot/hooks": false } }"#,
            "folder",
        ),
        ("claude", "~/.config/devin/config.json", r#"{ "read_config_from": { "claude": false } }"#, "Devin CLI skips"),
    ] {
        let world = World::new();
        world.hookcell(&["install", "--agent", agent]).assert_success();
        world.write(file, content);
        let checked = if agent == "claude" { "devin" } else { agent };
        let report = world.hookcell(&["doctor", "--agent", checked]);
        assert!(report.code == 1 && report.stdout.contains(part), "{file}: {report:?}");
    }
}

#[test]
fn a_native_hook_whose_program_is_gone_is_found() {
    let world = installed();
    script(&world, "here.sh");
    for (command, is_gone) in [
        ("./gone.sh", true),
        ("no-such-program --check", true),
        ("sh \"$CLAUDE_PROJECT_DIR\"/gone.sh", true),
        ("~/gone.sh", true),
        ("sh ${CLAUDE_PROJECT_DIR}/here.sh gone.txt", false),
        ("$ELSEWHERE/gone.sh", false),
        ("MODE=strict ./here.sh", false),
        ("cd sub && ./gone.sh", false),
        ("exit 0", false),
    ] {
        world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": command })));
        assert_eq!(findings(&world).iter().any(|it| it.starts_with("problem program")), is_gone, "{command}");
    }
    assert!(!world.path("~/ran").exists());
}

#[test]
fn hooks_that_would_run_twice_are_found() {
    let world = World::new();
    for agent in ["claude", "copilot"] {
        world.hookcell(&["install", "--agent", agent, "--scope", "local"]).assert_success();
    }
    assert_finds(&world, "warning runs-twice", "Copilot CLI");
    world.hookcell(&["install", "--agent", "copilot"]).assert_success();
    world.hookcell(&["install"]).assert_success();
    assert_healthy(&world);
}

#[test]
fn a_managed_install_without_its_config_is_found() {
    let world = World::new();
    world.administer("install --scope managed");
    assert_finds(&world, "warning no-managed-config", "/etc/hookcell/hookcell.toml");
    assert_healthy(world.manage(""));
}

#[test]
fn a_start_up_file_that_prints_is_found_for_the_agents_whose_shell_reads_it() {
    for (agent, is_read) in [("claude", false), ("codex", true), ("gemini", true), ("copilot", true)] {
        let world = World::new();
        world.hookcell(&["install", "--agent", agent]).assert_success();
        let file = world.write("~/start.sh", "echo Now using node");
        let report = feed(world.hookcell_command(&["doctor"]).env("BASH_ENV", file).env("SHELL", "/bin/bash"), b"");
        assert_contains(&report.stdout, "judged a trial call");
        assert_eq!(report.stdout.contains("prints `Now using node`"), is_read, "{report:?}");
    }
}

#[test]
fn an_entrys_arguments_stay_text_in_the_agents_shell() {
    let world = World::new();
    let command = format!("{HOOKCELL} run --event '$(touch ran); touch ran'");
    world.write(PROJECT_SETTINGS, with_entry(json!({ "type": "command", "command": command })));
    assert_contains(&world.hookcell(&["doctor"]).stdout, "judged a trial call");
    assert!(!world.path("ran").exists());
}

#[test]
fn a_program_in_the_home_folder_is_tried() {
    let world = installed();
    fs::create_dir(world.path("~/bin")).unwrap();
    std::os::unix::fs::symlink(HOOKCELL, world.path("~/bin/hookcell")).unwrap();
    world.write(USER_SETTINGS, world.read(USER_SETTINGS).replace(HOOKCELL, r#"\"$HOME\"/bin/hookcell"#));
    assert_contains(&world.hookcell(&["doctor", "--strict"]).assert_success().stdout, "judged a trial call");
}
