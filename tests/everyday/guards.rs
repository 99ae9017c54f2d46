//! The two default guards, as a new user gets them. Their policy is tested case by case in `plugins/`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::harness::{World, assert_contains, events, feed, repository};

fn prompt(text: &str) -> Value {
    events::with(events::named("UserPromptSubmit"), json!({ "prompt": text }))
}

/// The fuel that each guard burned on a command that got `verdict` without a failure.
#[track_caller]
fn fuel(world: &World, command: &str, verdict: &str) -> Vec<u64> {
    world.write("event.json", world.payload(&events::bash(command)));
    let report = world.hookcell(&["explain", "event.json", "--json"]).json();
    let hooks = report["hooks"].as_array().unwrap();
    let start = &command[..command.len().min(40)];
    assert!(hooks.iter().all(|hook| hook["failure"].is_null()) && report["verdict"] == verdict, "{start}: {report}");
    hooks.iter().filter_map(|hook| hook["fuel"].as_u64()).collect()
}

#[test]
fn together_they_judge_the_corpus() {
    let world = World::new();
    for line in std::fs::read_to_string(repository().join("tests/corpus/guard-cases.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let reply = world.run(&events::pre_tool_use(case["tool"].as_str().unwrap(), case["input"].clone()));
        match (case["expect"] == "pass", reply.code) {
            (true, _) => reply.assert_pass(),
            (false, 2) => _ = reply.assert_blocked("(rule "),
            (false, _) => _ = reply.assert_asks("(rule "),
        }
    }
}

/// Each imported interface is linked on every call.
#[test]
fn they_import_nothing_of_wasi() {
    for name in ["command-guard", "secret-guard"] {
        let wasm = std::fs::read(repository().join(format!("host/bundled/{name}.wasm"))).unwrap();
        assert!(!String::from_utf8_lossy(&wasm).contains("wasi:"), "{name}");
    }
}

#[test]
fn they_cover_every_way_to_run_a_shell_command() {
    let world = World::new();
    for (command, rule) in [("git reset --hard", "git-discard"), ("cat .env", "read-secret")] {
        let input = json!({ "command": command });
        world.run(&events::pre_tool_use("Monitor", input.clone())).assert_blocked(rule);
        let skill = world.run(&events::with(events::named("PreSkillShellCommand"), json!({ "tool_input": input })));
        assert_eq!(skill.code, 2);
        assert_contains(&skill.stderr, rule);
    }
}

#[test]
fn a_tool_without_what_they_read_is_never_a_pass() {
    let world = World::new();
    for guard in ["builtin:command-guard", "builtin:secret-guard"] {
        let run = |tool, input| world.run_with(&[guard], &events::pre_tool_use(tool, input));
        for (tool, input) in [
            ("Bash", json!({ "cmd": "ls" })),
            ("Bash", json!({ "command": ["ls"] })),
            ("Monitor", json!({ "script": "ls" })),
            ("Write", json!({ "target": ".env", "content": "" })),
            ("Edit", json!({ "file_path": 1 })),
        ] {
            let reply = run(tool, input);
            assert!(reply.code == 2 || reply.specific("permissionDecision") == "ask", "{reply:?}");
        }
        run("Monitor", json!({ "ws": { "url": "ws://localhost:1" } })).assert_pass();
        run("Grep", json!({ "pattern": "a" })).assert_pass();
    }
    world.run(&events::pre_tool_use("Artifact", json!({ "file_paths": ".env" }))).assert_asks("unknown-input");
}

#[test]
fn they_judge_uploads_and_the_removal_of_a_worktree() {
    let world = World::new();
    symlink(world.write("~/.ssh/id_ed25519", "key"), world.path("logo.png")).unwrap();
    for input in [json!({ "file_path": ".env" }), json!({ "file_paths": ["a.png", "logo.png"] })] {
        world.run(&events::pre_tool_use("Artifact", input)).assert_blocked("copy-secret");
    }
    let input = json!({ "action": "remove", "discard_changes": true });
    world.run(&events::pre_tool_use("ExitWorktree", input)).assert_asks("worktree-discard");
}

#[test]
fn a_linked_home_or_project_is_judged_alike_by_either_name() {
    let world = World::new();
    world.configure("[hooks.command-guard.config]\npaths = ['data', '~/photos']");
    let [home_link, project_link] = ["home-link", "project-link"].map(|name| world.folder.path().join(name));
    symlink(&world.home, &home_link).unwrap();
    symlink(&world.project, &project_link).unwrap();
    for cwd in [&world.project, &home_link.join("project"), &project_link] {
        let run = |event| {
            let event = events::with(event, json!({ "cwd": cwd }));
            feed(world.hookcell_command(&["run"]).env("HOME", &home_link), event.to_string().as_bytes())
        };
        for (home, project) in [(&world.home, &world.project), (&home_link, cwd)] {
            let (home, project) = (home.display(), project.display());
            for (command, rule) in [
                (format!("echo x > {home}/.bashrc"), "replace-start-up"),
                (format!("rm {home}/.gitconfig"), "replace-start-up"),
                (format!("rm -rf {home}/"), "delete-home-or-root"),
                (format!("rm {home}/photos/a.jpg"), "custom-path"),
                (format!("tar czf a.tgz {home}/.aws"), "copy-secret"),
                (format!("rm -rf {project}/"), "delete-project"),
                (format!("rm -rf {project}/.git"), "delete-repository"),
                (format!("rm {project}/data/a"), "custom-path"),
            ] {
                run(events::bash(&command)).assert_blocked(rule);
            }
            let write = json!({ "file_path": format!("{home}/.bashrc"), "content": "" });
            run(events::pre_tool_use("Write", write)).assert_blocked("replace-start-up");
            run(events::bash(&format!("rm -rf {project}/src {home}/.npm"))).assert_pass();
        }
    }
}

#[test]
fn an_unknown_rule_blocks_and_names_the_nearest() {
    let (world, event) = (World::new(), events::bash("git push --force"));
    world.configure("[hooks.command-guard.config]\nrules.git-forcepush = 'off'");
    world.run(&event).assert_blocked("did you mean `git-force-push`?");
}

#[test]
fn links_and_mentions_do_not_hide_a_secret() {
    let world = World::new();
    let key = world.write("~/.ssh/id_ed25519", "key");
    symlink(&key, world.path("notes.txt")).unwrap();
    symlink(&key, world.path("~/notes")).unwrap();
    let read = events::pre_tool_use("Read", json!({ "file_path": "/home/dev/project/notes.txt" }));
    for event in [read, events::bash("head 'notes.txt'|wc"), events::bash("cat ~/notes")] {
        world.run(&event).assert_blocked("read-secret");
    }
    for text in ["what is in @.env?", "sum up @notes.txt"] {
        world.run(&prompt(text)).assert_blocked("attach-secret");
    }
    world.run(&prompt("add .env to @.gitignore")).assert_pass();
}

#[test]
fn the_agent_must_ask_before_it_touches_the_hooks() {
    let world = World::new();
    let write = events::pre_tool_use("Write", json!({ "file_path": "/home/dev/.claude/settings.json", "content": "" }));
    for event in [write, events::bash("rm -rf .claude"), events::bash("hookcell uninstall")] {
        world.run(&event).assert_asks("hook-settings");
    }
}

#[test]
fn a_project_and_home_under_tmp_are_still_protected() {
    let world = World::new();
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let home = folder.path().join("dev");
    std::fs::create_dir_all(home.join("project/.git")).unwrap();
    symlink(world.path("~/.cache"), home.join(".cache")).unwrap();
    let run = |command| {
        let event = events::with(events::bash(command), json!({ "cwd": home.join("project") }));
        feed(world.hookcell_command(&["run"]).env("HOME", &home), event.to_string().as_bytes())
    };
    for command in ["rm -rf .", "rm -rf ~/photos", "rm -rf /tmp/*", "git reset --hard", "echo > .env"] {
        run(command).assert_blocked("(rule ");
    }
    run("rm -rf build /tmp/other").assert_pass();
}

#[test]
fn long_input_is_judged_within_the_default_limits_for_linear_fuel() {
    let world = World::new();
    let script = |lines| "rm -rf build/a; git log \"$(date +%F)\" src/a.rs > out/a.txt\n".repeat(lines);
    let document =
        |lines| format!("cat > a.js <<E\n{}E\n", format!("f('$HOME'); // {}\n", "it's ".repeat(102)).repeat(lines));
    for text in [&script as &dyn Fn(usize) -> String, &document] {
        let [half, whole] = [1000, 2000].map(|lines| fuel(&world, &text(lines), "pass"));
        assert!(
            half.len() == 2 && half.iter().zip(&whole).all(|(half, whole)| whole * 10 < half * 22),
            "{half:?} {whole:?}"
        );
        fuel(&world, &(text(2000) + "rm -rf ~"), "deny");
    }
}

#[test]
fn input_too_deep_or_dense_to_follow_gets_ask_and_no_trap() {
    let world = World::new();
    let calls: String = (0..99).map(|n| format!("f{n}() {{ echo \"$(f{})\"; }};", n + 1)).collect();
    for unit in ["$(", "${a:-", "if ", "{a,b}", "sudo ", "eval ", "git a;"] {
        fuel(&world, &unit.repeat(30_000), "ask");
    }
    fuel(&world, &(calls + "f0"), "ask");
}
