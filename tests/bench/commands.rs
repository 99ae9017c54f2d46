//! What each command but `run` costs.

use std::path::Path;
use std::{env, fs};

use crate::Bench;
use crate::harness::{World, events, repository, tools};
use crate::host::rust_plugins;
use crate::measure::{INSTALLED, Row, table};
use crate::registry::Registry;

const CONFIG: &str = "~/.config/hookcell/hookcell.toml";
const SETTINGS: &str = "~/.claude/settings.json";

pub fn reporting(bench: &mut Bench) {
    let mut rows = vec![bench.floor(&events::bash("ls"))];
    let world = bench.world();
    tools::succeed(world.command(&*INSTALLED).arg("install"));
    world.trust(&rust_plugins(1)).run(&events::bash("git reset --hard"));
    fill_log(&world.path("~/.local/share/hookcell/log"));
    world.write("cases.toml", fs::read(repository().join("plugins/redact/cases.toml")).unwrap());
    rows.push(world.row("`run`, logging a deny", &events::bash("git reset --hard")));
    let lines = [
        "explain --bash ls",
        "list",
        "inspect builtin:lint",
        "test cases.toml --plugin builtin:redact",
        "doctor",
        "log",
        "log --summary",
        "completions bash",
        "--help",
    ];
    rows.extend(lines.map(|line| world.command_row(line)));
    table("Commands that report, with a full log", rows);
}

pub fn changing(bench: &mut Bench) {
    let mut rows = vec![bench.floor(&events::bash("ls"))];
    for (before, line, changed) in [
        ("list", "install", SETTINGS),
        ("install", "uninstall", SETTINGS),
        ("install", "adopt --yes", SETTINGS),
        ("list", "add --yes builtin:redact", CONFIG),
        ("add --yes builtin:redact", "remove redact", CONFIG),
        ("add --yes $GUESTS/guard.wasm", "update", CONFIG),
    ] {
        let world = bench.world();
        world.hookcell(&words(before)).assert_success();
        rows.push(world.command_row(line).after(world.restoring(changed)));
    }
    let world = bench.world();
    world.write("hookcell.toml", world.expand(&rust_plugins(1)));
    rows.push(world.command_row("trust --yes").after(world.restoring("~/.local/share/hookcell/trust")));
    rows.push(world.command_row("new gate").after(world.restoring("gate")));
    table("Commands that change files", rows);
}

pub fn publishing(bench: &mut Bench) {
    let registry = Registry::start();
    let address = registry.address("1");
    let mut rows = vec![bench.floor(&events::bash("ls"))];
    let world = bench.world();
    for (label, line) in
        [("`push`", format!("push builtin:redact {address}")), ("`add oci://…`", format!("add --yes {address}"))]
    {
        rows.push(Row::new(label, world.hookcell_command(&words(&line)), b"").after(world.restoring(CONFIG)));
    }

    let world = bench.world();
    world.native_hook("node", "guard.js");
    let mut build = world.authoring(&["build", "hooks/guard.js"]);
    build.env("PATH", env::var_os("PATH").unwrap());
    rows.push(Row::new("`build hooks/guard.js`", build, b""));
    table("Commands that use a registry on loopback, or a toolchain", rows);
}

impl World {
    fn command_row(&self, line: &str) -> Row {
        Row::new(&format!("`{line}`"), self.hookcell_command(&words(line)), b"")
    }

    /// Puts back the file that is at `path` now. If there is none, it clears the place.
    fn restoring(&self, path: &str) -> impl Fn() + use<> {
        let path = self.path(path);
        let content = fs::read(&path);
        move || match &content {
            Ok(content) => fs::write(&path, content).unwrap(),
            Err(_) => _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)),
        }
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Fills each of the log's five files with copies of its first line.
fn fill_log(folder: &Path) {
    let line = fs::read_to_string(folder.join("decisions.jsonl")).unwrap();
    for age in ["", ".1", ".2", ".3", ".4"] {
        fs::write(folder.join(format!("decisions{age}.jsonl")), line.repeat(7_500_000 / line.len())).unwrap();
    }
}
