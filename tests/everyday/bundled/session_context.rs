//! `session-context` with the real git.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::harness::{Reply, World, assert_contains, events, tools};

/// What hookcell 0.2.0 wrote on `add builtin:session-context`.
const OLD_CONFIG: &str = r#"
[hooks.session-context]
plugin = "builtin:session-context"
events = ["SessionStart"]
on-error = "warn"

[hooks.session-context.grant]
read = ["TODO.md"]
powers = ["context"]
exec.git-status = ["git", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--no-optional-locks", "status", "--porcelain", "--branch", "--ignore-submodules=dirty"]
"#;

fn git(world: &World, line: &str) {
    let mut git = world.command("git");
    tools::succeed(git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]).args(line.split(' ')));
}

/// A repository with a submodule. Each has a file that was edited and kept its size, so git must read it.
fn repository() -> World {
    let world = World::new();
    for folder in ["inner", "."] {
        world.write(&format!("{folder}/work.txt"), "old\n");
        for line in ["init -qb main", "add .", "commit -qm first"] {
            git(&world, &format!("-C {folder} {line}"));
        }
    }
    world.write("work.txt", "new\n");
    world.write("inner/work.txt", "new\n");
    world
}

/// Lets programs write in `ran`, so that confinement does not hide one that runs.
fn add(world: &World) {
    world.add_builtin("session-context", "");
    let (config, table) = (world.read("~/.config/hookcell/hookcell.toml"), "[hooks.session-context.grant]\n");
    world.configure(&config.replace(table, &format!("{table}write = ['ran']\n")));
}

fn start(world: &World) -> Reply {
    world.run(&events::named("SessionStart"))
}

/// The plugin does not run the program that `setting` names, and plain git does.
#[track_caller]
fn assert_not_run(world: &World, folder: &str, setting: &OsStr) -> Reply {
    let mark = world.path("ran/mark");
    fs::create_dir_all(world.path("ran")).unwrap();
    let program = world.program(".git/program", &format!("touch '{}'; exit 1", mark.display()));
    tools::succeed(world.command("git").args(["-C", folder, "config"]).arg(setting).arg(program));
    let reply = start(world);
    assert!(!mark.exists(), "{setting:?} ran");
    world.command("git").arg("status").output().unwrap();
    assert!(mark.exists(), "{setting:?} does not run natively either");
    reply
}

#[test]
fn it_runs_no_program_that_the_repository_names() {
    for (folder, attributes, filter, setting) in [
        (".", ".gitattributes", "x", "filter.x.clean"),
        (".", ".gitattributes", "x", "filter.x.process"),
        (".", ".git/info/attributes", "A.b=c", "filter.A.b=c.clean"),
        ("inner", "inner/.gitattributes", "x", "filter.x.clean"),
        ("inner", "inner/.git/info/attributes", "x", "filter.x.process"),
        (".", ".gitattributes", "x", "core.fsmonitor"),
    ] {
        let world = repository();
        add(&world);
        world.write(attributes, format!("*.txt filter={filter}\n"));
        if setting.starts_with("filter") {
            git(&world, &format!("-C {folder} config filter.{filter}.required true"));
        }
        assert_contains(&assert_not_run(&world, folder, setting.as_ref()).stdout, " M work.txt");
    }
}

#[test]
fn a_filter_that_cannot_be_switched_off_costs_the_status() {
    let world = repository();
    add(&world);
    world.write(".gitattributes", b"*.txt filter=\xff\n");
    assert_not_run(&world, ".", OsStr::from_bytes(b"filter.\xff.clean")).assert_notice("is not UTF-8");
}

#[test]
fn it_fetches_nothing_that_a_partial_clone_lacks() {
    let world = repository();
    add(&world);
    let tree = tools::succeed(world.command("git").args(["rev-parse", "HEAD^{tree}"])).stdout;
    fs::remove_file(world.path(&format!(".git/objects/{}/{}", &tree[..2], tree[2..].trim()))).unwrap();
    git(&world, "config remote.origin.url .");
    git(&world, "config remote.origin.promisor true");
    assert_not_run(&world, ".", "remote.origin.uploadpack".as_ref());
}

#[test]
fn it_reports_the_project_wherever_the_agent_is() {
    let world = repository();
    add(&world);
    git(&world, "-C inner checkout -qb other");
    let event = events::with(events::named("SessionStart"), json!({ "cwd": world.path("inner") }));
    let reply = world.run_in(&[("CLAUDE_PROJECT_DIR", world.project.to_str().unwrap())], &event);
    assert_contains(
        reply.specific("additionalContext").as_str().unwrap(),
        "Git branch: main\nUncommitted:\n M work.txt",
    );
}

#[test]
fn with_the_grant_of_0_2_0_it_runs_no_git_and_says_how_to_upgrade() {
    let world = repository();
    world.configure(OLD_CONFIG).write("TODO.md", "- Finish the parser\n");
    world.write(".gitattributes", "*.txt filter=x\n");
    let reply = assert_not_run(&world, ".", "filter.x.clean".as_ref());
    assert_contains(&reply.message(), "`hookcell update session-context --scope user`");
    assert_contains(&reply.stdout, "Finish the parser");
    world.hookcell(&["update", "session-context", "--scope", "user", "--yes"]).assert_success();
    assert_contains(&start(&world).stdout, " M work.txt");
}
