//! `cargo bench [GROUP…]` prints the tables of `docs/performance.md`.

mod commands;
mod confinement;
#[path = "../harness/mod.rs"]
mod harness;
mod host;
mod measure;
mod plugins;
#[path = "../full/distribution/registry.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod registry;

use serde_json::{Value, json};

use crate::harness::{World, events};
use crate::measure::{Row, compiled};

const GUARDS_OFF: &str = "[hooks.command-guard]\nmode = 'off'\n[hooks.secret-guard]\nmode = 'off'\n";

/// The system's own interpreter. A version manager's can take twice as long to start, which would flatter us.
const PYTHON: &str = "/usr/bin/python3";

type Group = fn(&mut Bench);

const GROUPS: [(&str, Group); 17] = [
    ("host", host::small_event),
    ("reboot", host::after_reboot),
    ("large", host::large_inputs),
    ("layers", host::layers),
    ("load", host::load),
    ("reporting", commands::reporting),
    ("changing", commands::changing),
    ("publishing", commands::publishing),
    ("confinement", confinement::programs),
    ("folders", confinement::large_projects),
    ("waiting", confinement::waiting),
    ("prefix", confinement::prefix),
    ("guards", plugins::guards),
    ("bundled", |bench| plugins::bundled(bench, "1 KB", 500)),
    ("bundled-medium", |bench| plugins::bundled(bench, "100 KB", 100_000)),
    ("bundled-large", |bench| plugins::bundled(bench, "10 MB", 10_000_000)),
    ("scripts", plugins::scripts),
];

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, group) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            group(&mut Bench::default());
        }
    }
}

/// Keeps each row's world until its group is done.
#[derive(Default)]
struct Bench(Vec<World>);

impl Bench {
    fn world(&mut self) -> &World {
        self.0.push_mut(World::with_empty_cache())
    }

    fn floor(&mut self, event: &Value) -> Row {
        let world = self.world();
        Row::new("`guard.c`", world.command(compiled("tests/native-hooks/guard.c")), &world.payload(event))
    }

    fn configured(&mut self, label: &str, config: &str, event: &Value) -> Row {
        self.world().configure(config).row(label, event)
    }
}

impl World {
    /// A call as `install` registers it.
    fn row(&self, label: &str, event: &Value) -> Row {
        let name = event["hook_event_name"].as_str().unwrap();
        Row::new(label, self.hookcell_command(&["run", "--event", name]), &self.payload(event))
    }
}

/// About `bytes` of text that looks like source code, with the usual share of characters that JSON escapes.
fn source_text(bytes: usize) -> String {
    let line = |number| format!("    let value_{number} = format!(\"row {{}} of {number}\", table[index]); // é\n");
    let mut text: String = (0..=bytes / 60).map(line).collect();
    text.truncate(text.floor_char_boundary(bytes));
    text
}

fn write_of(bytes: usize) -> Value {
    events::pre_tool_use(
        "Write",
        json!({ "file_path": "/home/dev/project/src/table.rs", "content": source_text(bytes) }),
    )
}
