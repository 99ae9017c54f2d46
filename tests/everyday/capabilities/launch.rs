//! A program's folder, lists and variables.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::harness::{World, assert_contains, events, manifests};

/// The results of these calls while the agent is in the project's `src`.
fn in_subfolder<const N: usize>(world: &World, lines: &str, calls: [&[&str]; N]) -> [String; N] {
    world.write("src/main.rs", "text");
    let event = events::with(events::bash("ls"), json!({ "cwd": world.path("src") }));
    let root = [("CLAUDE_PROJECT_DIR", world.project.to_str().unwrap())];
    world.configure_calls(lines, &calls).run_in(&root, &event).results()
}

#[test]
fn a_program_starts_in_the_events_folder_and_its_path_in_the_root() {
    let world = World::new();
    world.program("bin/where", "pwd");
    world.program("src/bin/where", "echo the wrong one");
    let results = in_subfolder(
        &world,
        "grant.read = ['.']\ngrant.exec = { where = ['./bin/where'], cat = ['cat', '{path}'] }",
        [&["exec", "where"], &["command", "./bin/where"], &["exec", "cat", "path", "main.rs"]],
    );
    assert_eq!(results, ["ok 0 $PROJECT/src", "ok 0 $PROJECT/src", "ok 0 text"].map(|it| world.expand(it)));
}

#[test]
fn a_plugin_chooses_a_folder_in_the_project_or_its_grants() {
    let world = World::new();
    for name in ["docs/a", "~/notes/a", "~/private/a"] {
        world.write(name, name);
    }
    symlink(world.path("~/private"), world.path("link")).unwrap();
    symlink(world.path("~/private"), world.path("~/notes/link")).unwrap();
    let pwd = |folder| ["launch", "pwd", "in", folder];
    let [root, docs, notes, file, missing, refused @ ..] = in_subfolder(
        &world,
        "grant.read = ['docs', '~/notes']\ngrant.exec = { pwd = ['pwd'], cat = ['cat', '{path}'] }",
        [
            &pwd(".."),
            &pwd("../docs"),
            &pwd("~/notes"),
            &["launch", "cat", "in", "../docs", "path", "a"],
            &pwd("none"),
            &pwd("../../private"),
            &pwd("../link"),
            &pwd("~/notes/link"),
            &pwd("/"),
        ],
    );
    let expected = [world.project.clone(), world.path("docs"), world.path("~/notes")];
    assert_eq!([root, docs, notes], expected.map(|folder| format!("ok 0 {}", folder.display())));
    assert_eq!(file, "ok 0 docs/a");
    assert_contains(&missing, "it is no folder");
    refused.iter().for_each(|result| assert_contains(result, "may not run a program in"));
}

#[test]
fn each_value_of_a_list_is_checked_as_one_alone_is() {
    let world = World::new();
    for name in ["a", "-n", ".env"] {
        world.write(name, name);
    }
    let [files, words, fitted, secret, option, empty, too_many] = world.calls(
        "grant.read = ['.']\n[hooks.caller.grant.exec]\ncat = ['cat', '{paths...}']\n\
         show = ['printf', '<%s>', '{words...}', 'end']\none = ['cat', '{path}']",
        &[],
        [
            &["launch", "cat", "paths", "a", "paths", "-n"],
            &["launch", "show", "words", "a b", "words", "c"],
            &["command", "printf", "<%s>", "a b", "c", "end"],
            &["launch", "cat", "paths", "a", "paths", ".env"],
            &["command", "printf", "<%s>", "a", "--b", "end"],
            &["launch", "cat"],
            &["launch", "one", "path", "a", "path", "a"],
        ],
    );
    assert_eq!([files, words, fitted], ["ok 0 a-n", "ok 0 <a b><c><end>", "ok 0 <a b><c><end>"]);
    assert_contains(&secret, "withheld as a secret");
    assert_contains(&option, "cannot become an option");
    assert_contains(&empty, "no value was given for {paths...}");
    assert_contains(&too_many, "{path} takes one value");
}

#[test]
fn inspect_says_what_a_list_takes() {
    let world = World::new();
    let manifest = "name = 'a'\nversion = '1'\ngrant.exec = { a = ['wc', '{paths...}'], b = ['id', '{names...}'] }";
    world.write("a.wasm", manifests::probe_with(manifest));
    let shown = world.hookcell(&["inspect", "./a.wasm"]).stdout;
    assert_contains(&shown, "`wc {paths...}`, with any number of the files that it may read");
    assert_contains(&shown, "`id {names...}`, with any number of values");
}

#[test]
fn a_variable_is_passed_on_or_refused_and_never_chooses_what_is_loaded() {
    let world = World::new();
    let loaders = ["LD_PRELOAD", "PATH", "HOME", "GIT_SSH_COMMAND", "NODE_OPTIONS", "BASH_ENV", "KUBECONFIG", "A=B"];
    let grants = format!("grant.env = {}\ngrant.exec.env = ['env']", json!([&["STAGE"][..], &loaders[..7]].concat()));
    let set = |name: &str, value| {
        let [result] = world.calls(&grants, &[("STAGE", "dev")], [&["launch", "env", &format!("%{name}"), value]]);
        result
    };
    assert_contains(&set("STAGE", "prod"), "STAGE=prod");
    assert_contains(&set("TZ", "Asia/Kolkata"), "TZ=Asia/Kolkata");
    assert_contains(&set("OTHER", "1"), r#"add `env = ["OTHER"]`"#);
    for name in loaders.into_iter().chain(["LC_ALL"]) {
        assert_contains(&set(name, "/x"), "could change what the program loads");
    }
}
