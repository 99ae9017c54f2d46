//! The same guard from each language's template, judged by the same cases.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::scripts::{LARGE, large_bash};
use crate::harness::{Reply, World, assert_contains, events, feed, guests, tools};

/// A project that `hookcell new` has made, outside any workspace of ours.
struct Project {
    world: World,
    folder: tempfile::TempDir,
    toolchain: Option<PathBuf>,
}

impl Project {
    fn new(language: &str, toolchain: Option<PathBuf>) -> Self {
        let project = Self { world: World::new(), folder: tempfile::tempdir().unwrap(), toolchain };
        project.hookcell(&["new", "guard", "--lang", language]).assert_success();
        project
    }

    fn hookcell(&self, arguments: &[&str]) -> Reply {
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(self.toolchain.clone().into_iter().chain(std::env::split_paths(&inherited)));
        feed(self.world.authoring(arguments).current_dir(&self.folder).env("PATH", path.unwrap()), b"")
    }

    fn conforms(self) -> Self {
        assert_contains(&self.hookcell(&["test", "guard"]).assert_success().stdout, "4 passed");
        let wasm = self.folder.path().join("guard/guard.wasm");
        let plugin = [wasm.to_str().unwrap()];
        let run = |event| self.world.run_with(&plugin, &event);
        for size in [0].into_iter().chain(LARGE) {
            run(large_bash(size, "ls")).assert_pass();
            run(large_bash(size, "git reset --hard")).assert_blocked("[guard] A hard reset discards uncommitted work.");
        }
        run(events::bash("echo '已 🙂 \" \\ \0'\nnpm publish")).assert_asks("[guard] Publishing cannot be undone.");
        run(events::pre_tool_use("Bash", json!({ "command": "" }))).assert_pass();
        run(events::pre_tool_use("Write", json!({ "file_path": "a", "command": "npm publish" }))).assert_pass();
        let both_cases = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": "/", "tool_input":
            {"command": "git reset --hard", "Command": "ls"}}"#;
        let escaped = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": "/", "tool_input":
            {"more": [{"command": "}"}], "command" : "\ud83d\ude42 \ud83d git reset \u002d-hard"}}"#;
        for event in [&both_cases[..], escaped] {
            feed(&mut self.world.hookcell_command(&["run", plugin[0]]), event).assert_blocked("uncommitted work");
        }
        self
    }

    /// Replaces text in the guard's source so that it crashes, and expects the place to be named.
    fn names_its_crash(&self, file: &str, (from, to): (&str, &str), place: &str) {
        let path = self.folder.path().join("guard").join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen(from, to, 1)).unwrap();
        let reply = self.hookcell(&["test", "guard", "--only", "publishing"]);
        assert_eq!(reply.code, 1, "{reply:?}");
        assert_contains(&reply.stdout, place);
    }
}

#[test]
fn rust() {
    // This gives the toolchain its WASI target.
    guests::folder();
    let crash = (
        "Verdict::ask(\"Publishing cannot be undone.\")",
        "{ #[inline(never)] fn give_up() -> Verdict { panic!() } give_up() }",
    );
    Project::new("rust", None).conforms().names_its_crash("src/lib.rs", crash, "guard::check::give_up");
}

#[test]
fn python() {
    Project::new("python", None).conforms();
}

#[test]
fn typescript() {
    let crash = ("return Verdict.ask(", "throw new Error(");
    Project::new("typescript", None).conforms().names_its_crash("src/index.ts", crash, "(index.ts:5)");
}

#[test]
fn go() {
    let crash = ("ask(\"Publishing cannot be undone.\")", "panic(1)");
    Project::new("go", Some(tools::conda("go-nocgo=1.26"))).conforms().names_its_crash("main.go", crash, "main.go:");
}

#[test]
fn c() {
    Project::new("c", None).conforms().names_its_crash(
        "main.c",
        ("        puts(", "__builtin_trap(); puts("),
        "_start",
    );
}
