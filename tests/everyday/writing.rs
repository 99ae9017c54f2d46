//! The `write` and `state` grants.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::harness::events::{self, bash};
use crate::harness::guests::{self, probe};
use crate::harness::{World, assert_contains, concurrently};
use crate::reading::assert_refused;

#[test]
fn a_write_grant_makes_its_folder_and_reaches_no_further() {
    let world = World::new();
    world.write("src/a.txt", "kept");
    let grants = "grant.read = ['.']\ngrant.write = ['reports/today']";
    let acts = [
        "mkdir reports/today/x/y",
        "write reports/today/a 1",
        "append reports/today/a 2",
        "rename reports/today/a reports/today/b",
        "remove-tree reports/today/x",
    ];
    assert_eq!(world.acts(grants, acts), ["ok"; 5]);
    assert_eq!(world.read("reports/today/b"), "12");
    let acts = [
        "write src/a.txt x",
        "remove src/a.txt",
        "write reports/today/../b x",
        "rename src/a.txt reports/today/c",
        "rename reports/today/b b",
    ];
    assert_refused(world.acts(grants, acts));
    assert_eq!(world.read("src/a.txt"), "kept");
}

#[test]
fn no_write_grant_reaches_a_protected_path() {
    let world = World::new();
    for path in [
        ".env",
        ".git/hooks/pre-commit",
        "hookcell.toml",
        ".claude/settings.local.json",
        ".claude/skills/a/SKILL.md",
        ".CLAUDE/Hooks/a.sh",
        "~/.bashrc",
        "~/.claude/settings.json",
        "~/.local/share/hookcell/a",
        "~/.ssh/authorized_keys",
    ] {
        let file = world.write(path, "");
        world.write("draft", "x");
        let file = file.display();
        let acts = [
            format!("write {file} x"),
            format!("remove {file}"),
            format!("rename draft {file}"),
            format!("rename {file} moved"),
        ];
        assert_refused(world.acts(&format!("grant.write = ['~', '{file}']"), acts.each_ref().map(String::as_str)));
        assert_eq!(world.read(path), "");
    }
    assert_eq!(world.acts("grant.write = ['.claude/logs']", ["write .claude/logs/a.log x"]), ["ok"]);
}

#[test]
fn a_protected_file_is_protected_under_its_other_names() {
    let world = World::new();
    symlink(world.write("dotfiles/bashrc", "kept"), world.path("~/.bashrc")).unwrap();
    symlink(world.write("dotfiles/claude/settings.json", "kept").parent().unwrap(), world.path("~/.claude")).unwrap();
    fs::hard_link(world.write("~/.zshrc", "kept"), world.path("second-name")).unwrap();
    symlink(".git/config", world.path("dangling")).unwrap();
    let acts =
        ["write dotfiles/bashrc x", "write dotfiles/claude/settings.json x", "write second-name x", "write dangling x"];
    assert_refused(world.acts("grant.write = ['.']", acts));
}

#[test]
fn a_hook_cannot_replace_a_configured_plugin() {
    let world = World::new();
    fs::copy(guests::folder().join("guard.wasm"), world.path("guard.wasm")).unwrap();
    assert_refused(
        world.acts("grant.write = ['.']\n[hooks.other]\nplugin = '$PROJECT/guard.wasm'", ["write guard.wasm x"]),
    );
}

#[test]
fn links_cannot_be_made_and_folders_cannot_be_moved() {
    let world = World::new();
    world.write("staged/settings.json", "{}");
    symlink("staged", world.path("link")).unwrap();
    let acts = [
        "symlink ../.. escape",
        "hard-link staged/settings.json copy",
        "rename staged .claude",
        "rename link .claude",
        "symlink .. /state/up",
    ];
    assert_refused(world.acts("grant.write = ['.']\ngrant.state = true", acts));
}

#[test]
fn a_quota_limits_bytes_files_and_holes() {
    for (grant, folder) in [("write = ['out']", "out"), ("state = true", "/state")] {
        for act in
            [format!("fill-file {folder}/a"), format!("fill-folder {folder}"), format!("resize {folder}/a 9999999999")]
        {
            let [result] = World::new().acts(&format!("grant.{grant}\nlimits.disk = '1MiB'"), [&act]);
            assert!(result.starts_with("error"), "{act}: {result}");
        }
    }
    let world = World::new();
    world.acts("grant.write = ['out']\nlimits.disk = '1MiB'", ["fill-file out/a"]);
    assert!((900_000..=1 << 20).contains(&world.read("out/a").len()));
}

#[test]
fn the_state_quota_spans_calls() {
    let world = World::new();
    let acts = |act| world.acts("grant.state = true\nlimits.disk = '1MiB'", [act])[0].clone();
    assert_eq!(acts("resize /state/a 800000"), "ok");
    assert_contains(&acts("resize /tmp/b 800000"), "error");
    assert_eq!([acts("remove /state/a"), acts("resize /tmp/b 800000")], ["ok", "ok"]);
}

#[test]
fn state_that_is_too_deep_to_measure_counts_as_full() {
    let world = World::new();
    let deep = format!("{}/", "d".repeat(250)).repeat(9);
    let acts = |acts: [&str; 3]| world.acts("grant.state = true", acts);
    let nest = [
        format!("mkdir /state/a/{deep}"),
        format!("mkdir /state/b/{deep}"),
        format!("rename /state/b /state/a/{deep}b"),
    ];
    assert_eq!(acts(nest.each_ref().map(String::as_str)), ["ok"; 3]);
    let [added, moved_back, _] =
        acts(["outcome write /state/new x", &format!("rename /state/a/{deep}b /state/b"), "list /state"]);
    assert_eq!([added, moved_back], ["ok StorageFull", "ok"]);
    assert_eq!(world.acts("grant.state = true", ["write /state/new x"]), ["ok"]);
}

#[test]
fn state_lasts_and_tmp_lasts_for_the_session() {
    let world = World::new();
    let counts = |session| {
        let event = events::with(bash("ls"), json!({ "session_id": session }));
        world.probe("grant.state = true\nconfig.acts = [['count', '/state/n'], ['count', '/tmp/n']]", &event).results()
    };
    assert_eq!([counts("a"), counts("a"), counts("../../b")], [["ok 1", "ok 1"], ["ok 2", "ok 2"], ["ok 3", "ok 1"]]);
}

#[test]
fn state_is_private_unless_hooks_of_one_layer_name_it() {
    let counter = |name, state| probe(name, &format!("grant.state = {state}\nconfig.acts = [['count', '/state/n']]"));
    let world = World::new();
    world.manage(&counter("a", "'team'"));
    world.configure(&[counter("a", "'team'"), counter("b", "'team'"), counter("team", "true")].concat());
    assert_eq!(world.run(&bash("ls")).message(), "[a] ok 1\n[a] ok 1\n[b] ok 2\n[team] ok 1");
}

#[test]
fn concurrent_calls_lose_no_state() {
    let world = World::new();
    world.configure(&probe("counter", "grant.state = true\nconfig.acts = [['count', '/state/n']]"));
    let mut counts = concurrently(32, |_| world.run(&bash("ls")).results::<1>()[0][3..].parse::<u32>().unwrap());
    counts.sort_unstable();
    assert_eq!(counts, Vec::from_iter(1..=32));
}

#[test]
fn a_project_in_the_real_tmp_shows_through_the_private_one() {
    let (world, project) = (World::new(), tempfile::tempdir_in("/tmp").unwrap());
    fs::write(project.path().join("a.txt"), "open").unwrap();
    let event = events::with(bash("ls"), json!({ "cwd": project.path() }));
    let acts = format!(
        "config.acts = [['read', '{}/a.txt'], ['count', '/tmp/n'], ['list', '/tmp']]",
        project.path().display()
    );
    assert_eq!(
        world.probe(&format!("{acts}\ngrant = {{ state = true, read = ['.'] }}"), &event).results(),
        ["ok open", "ok 1", "ok n"]
    );
}
