//! What hookcell itself costs.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::{events, repository};
use crate::measure::{Row, table};
use crate::{Bench, GUARDS_OFF, PYTHON, source_text, write_of};

/// `count` hooks that each run the smallest Rust plugin.
fn rust_plugins(count: usize) -> String {
    (0..count).map(|index| format!("[hooks.guard{index}]\nplugin = '$GUESTS/guard.wasm'\n")).collect()
}

pub fn small_event(bench: &mut Bench) {
    let event = events::named("PreToolUse.Bash");
    let rows = vec![
        bench.floor(&event),
        bench.configured("No hook matches", "", &events::named("PostToolUse.Bash")),
        bench.configured("One Rust plugin", &(rust_plugins(1) + GUARDS_OFF), &event),
        bench.configured("Five Rust plugins", &(rust_plugins(5) + GUARDS_OFF), &event),
        bench.configured("Twenty Rust plugins", &(rust_plugins(20) + GUARDS_OFF), &event),
        bench.configured("Both default guards", "", &event),
    ];
    table("A small event", rows);
}

pub fn large_inputs(bench: &mut Bench) {
    for (size, bytes) in [("100 KB", 100_000), ("10 MB", 10_000_000)] {
        let (event, world) = (write_of(bytes), bench.world());
        let mut script = world.command(PYTHON);
        script.arg(repository().join("tests/native-hooks/guard.py"));
        let rows = vec![
            Row::new("`guard.py`", script, &world.payload(&event)),
            bench.configured("Both default guards", "", &event),
            bench.configured("Twenty Rust plugins", &(rust_plugins(20) + GUARDS_OFF), &event),
        ];
        table(&format!("A {size} Write"), rows);
    }

    let rows = [("1 KB", 1_000), ("100 MB", 100_000_000)].map(|(size, bytes)| {
        let world = bench.world();
        let transcript = world.write("~/transcript.jsonl", source_text(bytes));
        let event = events::with(events::named("Stop"), json!({ "transcript_path": transcript }));
        world.configure_calls("grant.transcript = true", &[&["tail", "10"]]).row(size, &event)
    });
    table("The last ten lines of a transcript of", rows.into());
}

/// Runs again in a mount namespace, where the managed file can come and go between calls.
pub fn layers(bench: &mut Bench) {
    const MANAGED: &str = "/etc/hookcell/hookcell.toml";
    const INSIDE: &str = "--in-private-etc";
    if !std::env::args().any(|argument| argument == INSIDE) {
        let guests = crate::harness::guests::folder();
        let mut inside = bench.world().manage("").command(std::env::current_exe().unwrap());
        return assert!(
            inside.args(["layers", INSIDE]).arg(format!("--guests={}", guests.display())).status().unwrap().success()
        );
    }
    let guests = std::env::args().find_map(|argument| Some(argument.strip_prefix("--guests=")?.to_string())).unwrap();
    let hooks = |count| rust_plugins(count).replace("$GUESTS", &guests);
    let managed = hooks(1) + "[policy]\nrevoked = []\n[policy.limits]\ntime = '30s'\n";
    for (title, event) in
        [("A pass", events::bash("ls")), ("A deny, which is logged", events::bash("git reset --hard"))]
    {
        let flat = bench.world().configure(&hooks(3)).row("The user's file alone", &event);
        let layered = bench.world().configure(&hooks(1)).trust(&hooks(1)).row("Three layers and a policy", &event);
        let managed = managed.clone();
        let rows = vec![
            flat.after(|| _ = fs::remove_file(MANAGED)),
            layered.after(move || fs::write(MANAGED, &managed).unwrap()),
        ];
        table(&format!("{title}, with five hooks"), rows);
    }
}

pub fn load(bench: &mut Bench) {
    let event = events::named("PreToolUse.Bash");
    let logging = bench.world().configure(GUARDS_OFF).add_builtin("audit-log", "").row("`audit-log`", &event);
    let rows = [bench.floor(&event), bench.configured("Both default guards", "", &event), logging];
    table("64 calls at once", rows.map(|row| row.at_once(64)).into());

    let warm = bench.configured("Warm", "", &event);
    let world = bench.world();
    let cache = world.cache();
    let cold = world.row("First call after an upgrade", &event).after(move || _ = fs::remove_dir_all(&cache));
    table("Both default guards", vec![warm, cold]);
}

pub fn commands(bench: &mut Bench) {
    let mut rows = vec![bench.floor(&events::bash("ls"))];
    let world = bench.world();
    world.hookcell(&["install"]).assert_success();
    world.trust(&rust_plugins(1)).run(&events::bash("git reset --hard"));
    fill_log(&world.path("~/.local/share/hookcell/log"));
    rows.push(world.row("`run`, logging a deny", &events::bash("git reset --hard")));
    for command in [
        "explain --bash ls",
        "list",
        "inspect builtin:lint",
        "install",
        "trust --yes",
        "doctor",
        "log",
        "log --summary",
    ] {
        let words: Vec<_> = command.split(' ').collect();
        rows.push(Row::new(&format!("`{command}`"), world.hookcell_command(&words), b""));
    }
    table("Commands, with a full log", rows);
}

/// Fills each of the log's five files with copies of its first line.
fn fill_log(folder: &Path) {
    let line = fs::read_to_string(folder.join("decisions.jsonl")).unwrap();
    for age in ["", ".1", ".2", ".3", ".4"] {
        fs::write(folder.join(format!("decisions{age}.jsonl")), line.repeat(7_500_000 / line.len())).unwrap();
    }
}
