//! Python: unchanged scripts against the real interpreter, and the SDK. Each build takes seconds, so few are made.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::scripts::{LARGE, Script, large_bash};
use crate::harness::{World, assert_contains, events, repository, tools};

/// The interpreter itself: a version manager's shim needs the developer's home folder.
pub fn python() -> String {
    let mut python = std::process::Command::new("python3");
    tools::succeed(python.args(["-c", "import sys; print(sys.executable)"])).stdout.trim().into()
}

fn copy(fixture: &str, to: &Path) {
    let from = repository().join("tests/full/python").join(fixture).join(".");
    tools::succeed(std::process::Command::new("cp").arg("-R").args([&from, to]));
}

#[test]
fn the_guard_judges_as_it_does_natively() {
    let world = World::new();
    let guard = world.native_hook(python(), "guard.py");
    for (command, code) in [("ls", 0), ("git reset --hard # é 🙂", 2)] {
        for size in [0].into_iter().chain(LARGE) {
            assert_eq!(guard.assert_same("", &[], &large_bash(size, command)).code, code);
        }
    }
}

#[test]
fn the_syntax_check_reads_files_as_it_does_natively() {
    let world = World::new();
    let check = world.native_hook(python(), "check-written.py");
    for (ending, objects) in [("é = 1\n", false), ("def broken(:\n", true)] {
        for size in [0].into_iter().chain(LARGE) {
            let content = format!("NOTES = '''{}'''\n{ending}", "a line of notes\n".repeat(size / 16));
            let input = json!({ "file_path": world.write("app.py", &content), "content": content });
            let event = events::with(events::named("PostToolUse.Write"), json!({ "tool_input": input }));
            assert_eq!(check.assert_same("grant.read = ['.']", &[], &event).stdout.contains("block"), objects);
        }
    }
}

#[test]
fn a_script_behaves_as_it_does_natively() {
    let world = World::new();
    copy("hooks", &world.path("hooks"));
    world.write("notes.txt", "some notes é\n");
    let mut tour = world.script(python(), "hooks/tour.py");
    tour.env.push(("TZ", "CET-1CEST,M3.5.0,M10.5.0/3".into()));
    let programs =
        "grant.exec = { a = ['echo', '{text}'], b = ['tr', 'a-z', 'A-Z'], c = ['false'], d = ['not-installed'] }";
    let comparisons: [(&str, &[&str]); 12] = [
        ("", &["facts", "two words", "é"]),
        ("", &["modules"]),
        ("", &["local_time"]),
        ("", &["exit_with", "2"]),
        ("", &["exit_with", "7"]),
        ("", &["exit_with", "a message"]),
        ("grant = { read = ['.'], write = ['out'] }", &["files"]),
        (programs, &["programs"]),
        (programs, &["inherit"]),
        ("", &["find_dotenv"]),
        ("grant.state = true", &["library"]),
        ("", &["swallow", "raise ValueError"]),
    ];
    for (lines, arguments) in comparisons {
        let native = tour.assert_same(lines, arguments, &events::bash("ls"));
        assert!(!native.stderr.contains("Traceback"), "{native:?}");
    }
    gets_what_only_the_sandbox_gives(&world, &tour);
    never_passes_quietly(&world, &tour);
}

fn gets_what_only_the_sandbox_gives(world: &World, tour: &Script) {
    let run = |act| tour.sandboxed("", &[act], &events::bash("ls"));
    assert_ne!(run("chance")["stdout"], run("chance")["stdout"]);
    assert_eq!(run("dependency")["stdout"], "said: 1.16.0\n");
    let crash = run("crash");
    assert_eq!((&crash["failure"], &crash["refusals"]), (&json!("exited with code 1"), &json!([])));
    assert_contains(crash["stderr"].as_str().unwrap(), "in crash\n    json.loads(\"{\")");

    let case = "[[case]]\nname = 'urllib'\nbash = 'ls'\nargs = ['request']\ngrant.http = ['https://example.com/']\n\
                http = [{ status = 201, body = 'got' }]\nexpect = { messages.is = '201 got', sent = 'sent' }";
    world.write("cases.toml", case);
    world.hookcell(&["test", "--plugin", tour.wasm.to_str().unwrap()]).assert_success();
}

fn never_passes_quietly(world: &World, tour: &Script) {
    world.write("~/.env", "STRICT=1");
    for (statement, lack) in [
        ("find_dotenv()", "~/.env"),
        ("sys.path.append('/opt/rules'); import rules", "`rules` from /opt/rules"),
        ("open('notes.txt')", "notes.txt"),
        ("subprocess.run(['git', 'status'])", "git status"),
        ("os.system('echo a | cat')", "sh -c"),
        ("import socket; socket.socket()", "sockets"),
        ("import threading; threading.Thread().start()", "threads"),
    ] {
        let hook = tour.sandboxed("", &["swallow", statement], &events::bash("ls"));
        assert_eq!(hook["verdict"], "deny", "{hook}");
        assert_contains(hook["failure"].as_str().unwrap(), lack);
    }
}

#[test]
fn what_cannot_be_bundled_fails_the_build_by_name() {
    let world = World::new();
    world.write("fast.cpython-311-x86_64-linux-gnu.so", "");
    for (source, cause) in [
        ("import fast", "fast.cpython-311-x86_64-linux-gnu.so is a native module"),
        ("# /// script\r\n# dependencies = ['ujson==5.11.0']\r\n# ///", "`ujson` has a native module"),
        ("open('ran', 'w')\nimport numpy", "hook.py:2 imports `numpy`"),
    ] {
        world.write("hook.py", source);
        world.author(&["build", "hook.py"]).assert_error(cause);
    }
    assert!(!world.path("ran").exists() && !world.path("hook.wasm").exists());
}

#[test]
fn the_sdk_has_every_capability_and_effect() {
    let world = World::new();
    world.author(&["new", "guard", "--lang", "python"]).assert_success();
    copy("plugin", &world.path("guard"));
    world.write("guard/plugin.toml", "name = 'guard'\nversion = '1'");
    assert_contains(&world.author(&["test", "guard"]).assert_success().stdout, "10 passed");
    let wasm = fs::read(world.path("guard/guard.wasm")).unwrap();
    assert_eq!(memchr::memmem::find(&wasm, world.home.as_os_str().as_encoded_bytes()), None);
}
