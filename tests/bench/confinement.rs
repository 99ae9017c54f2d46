//! What the kernel's sandbox and the shell prefix add to a native program.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::harness::{World, events, repository, tools};
use crate::measure::{INSTALLED, Row, compiled, table};
use crate::{Bench, PYTHON, source_text};

/// A read-only view with no network and no other process, which is the least that confining means.
const BUBBLEWRAP: &str = "--ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent";

pub fn programs(bench: &mut Bench) {
    let bubblewrap = tools::conda("bubblewrap=0.11.1").join("bwrap");
    let prettier = tools::npm("prettier@3.10.3").join(".bin/prettier");
    let world = bench.world();
    make_repository(world);
    world.write("index.js", "const answer = 42;\n");
    let (guard, script) = (compiled("tests/native-hooks/guard.c"), repository().join("tests/native-hooks/guard.py"));
    let programs: [(&str, Vec<&OsStr>); 4] = [
        ("`guard.c`", vec![guard.as_ref()]),
        ("`git status`, in 2,000 files and 200 folders", vec!["git".as_ref(), "status".as_ref()]),
        ("`guard.py`", vec![PYTHON.as_ref(), script.as_ref()]),
        ("`prettier --check`", vec![prettier.as_ref(), "--check".as_ref(), "index.js".as_ref()]),
    ];
    let payload = world.payload(&events::named("PreToolUse.Bash"));
    for (title, words) in programs {
        let row = |label, mut command: Command, words: &[&OsStr]| {
            command.args(words);
            Row::new(label, command, &payload)
        };
        let mut wrapped = world.command(&bubblewrap);
        wrapped.args(BUBBLEWRAP.split(' '));
        let rows = vec![
            row("Native", world.command(words[0]), &words[1..]),
            row("`hookcell confine`", world.hookcell_command(&["confine", "--"]), &words),
            row("bubblewrap", wrapped, &words),
        ];
        table(title, rows);
    }
}

/// The search for links to secrets looks at each of a project's folders.
pub fn large_projects(bench: &mut Bench) {
    let row = |(label, folders): (&str, usize)| {
        let world = bench.world();
        world.write("notes", "");
        (0..folders).for_each(|it| fs::create_dir_all(world.path(&format!("src/{}/{it}", it % 50))).unwrap());
        let payload = world.payload(&events::named("PreToolUse.Bash"));
        Row::new(label, world.hookcell_command(&["confine", "--", "cat", "notes"]), &payload)
    };
    let rows = [("No folders", 0), ("2,000 folders", 2000), ("30,000 folders", 30_000)].map(row).into();
    table("A confined `cat`, in a project of", rows);
}

pub fn waiting(bench: &mut Bench) {
    let row = |(label, count)| {
        let hooks: String = (0..count).map(|index| format!("[hooks.h{index}]\ncommand = 'sleep 1'\n")).collect();
        bench.configured(label, &hooks, &events::named("PreToolUse.Bash"))
    };
    table("Hooks that each wait a second", [("One", 1), ("Eight", 8)].map(row).into());
}

/// Each row is started as Claude Code starts it, before and after `adopt`.
pub fn prefix(bench: &mut Bench) {
    let world = bench.world();
    tools::succeed(world.command(&*INSTALLED).args(["adopt", "--yes"]));
    let settings: Value = serde_json::from_str(&world.read("~/.claude/settings.json")).unwrap();
    let prefix = settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap();
    let payload = world.payload(&events::named("PreToolUse.Bash"));
    let guard = compiled("tests/native-hooks/guard.c");
    for (title, shell, line) in [
        ("A call of the Bash tool", "bash", "true".into()),
        ("hookcell's own entry", "sh", format!("{} run --event PreToolUse", INSTALLED.display())),
        ("`guard.c` as a hook", "sh", guard.display().to_string()),
    ] {
        let row = |label, line: &str| {
            let mut command = world.command(shell);
            command.args(["-c", line]).env("SHELL", "/bin/bash");
            command.envs((shell == "sh").then_some(("CLAUDE_PROJECT_DIR", &world.project)));
            Row::new(label, command, &payload)
        };
        table(title, vec![row("Before `adopt`", &line), row("Through the prefix", &format!("{prefix} '{line}'"))]);
    }
}

fn make_repository(world: &World) {
    fs::remove_dir(world.path(".git")).unwrap();
    for file in 0..2000 {
        world.write(&format!("src/part{}/module{}/file{file}.rs", file % 10, file % 190), source_text(500));
    }
    let commit = "-c user.name=test -c user.email=test@example.com commit -qm first";
    for step in ["init -q", "add .", commit] {
        tools::succeed(world.command("git").args(step.split(' ')));
    }
    // git reads each file again that is no older than its index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    tools::succeed(world.command("git").arg("status"));
}
