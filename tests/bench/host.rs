//! What hookcell itself costs.

use std::fs;

use serde_json::json;

use crate::harness::{HOOKCELL, events, repository, tools};
use crate::measure::{Row, table};
use crate::{Bench, GUARDS_OFF, PYTHON, source_text, write_of};

/// `count` hooks that each run the smallest Rust plugin.
pub fn rust_plugins(count: usize) -> String {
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

pub fn after_reboot(bench: &mut Bench) {
    let event = events::named("PreToolUse.Bash");
    let rows = vec![
        bench.floor(&event),
        bench.configured("No hook matches", "", &events::named("PostToolUse.Bash")).read_from_disk(),
        bench.configured("One Rust plugin", &(rust_plugins(1) + GUARDS_OFF), &event).read_from_disk(),
        bench.configured("Both default guards", "", &event).read_from_disk(),
    ];
    table("A small event, the binary read back from disk", rows);
}

pub fn large_inputs(bench: &mut Bench) {
    for (size, bytes) in [("100 KB", 100_000), ("10 MB", 10_000_000)] {
        let (event, world) = (write_of(bytes), bench.world());
        let mut script = world.command(PYTHON);
        script.arg(repository().join("tests/native-hooks/guard.py"));
        let rows = vec![
            Row::new("`guard.py`", script, &world.payload(&event)),
            bench.configured("Both default guards", "", &event),
            bench.configured("One Rust plugin", &(rust_plugins(1) + GUARDS_OFF), &event),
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

    let floor = bench.floor(&events::bash("ls"));
    let world = bench.world();
    let mut hookcell = world.command(HOOKCELL);
    tools::succeed(hookcell.args(["add", "--yes", "--scope", "managed", &format!("{guests}/guard.wasm")]));
    let mut stage = world.command(HOOKCELL);
    stage.arg("stage");
    table("As an administrator", vec![floor, Row::new("`stage`", stage, b"")]);
}

pub fn load(bench: &mut Bench) {
    let event = events::named("PreToolUse.Bash");
    let logging = bench.world().configure(GUARDS_OFF).add_builtin("audit-log", "").row("`audit-log`", &event);
    let rows = [bench.floor(&event), bench.configured("Both default guards", "", &event), logging];
    table("64 calls at once", rows.map(|row| row.at_once(64)).into());
}
