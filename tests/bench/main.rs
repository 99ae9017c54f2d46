//! `cargo bench [GROUP…]` prints the tables of `docs/performance.md`.

#[path = "../harness/mod.rs"]
mod harness;
mod measure;

use serde_json::Value;

use crate::harness::{World, events};
use crate::measure::{Row, compiled, table};

const GUARDS_OFF: &str = "[hooks.command-guard]\nmode = 'off'\n[hooks.secret-guard]\nmode = 'off'\n";

const GROUPS: [(&str, fn(&mut Bench)); 1] = [("host", host)];

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, group) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            group(&mut Bench::default());
        }
    }
}

/// Keeps each row's world until its table is done.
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
        let world = self.world().configure(config);
        Row::new(label, world.hookcell_command(&["run", "--event", "PreToolUse"]), &world.payload(event))
    }
}

/// `count` different copies of the smallest Rust plugin, in place of the default guards.
fn rust_plugins(count: usize) -> String {
    let hook = |index| format!("[hooks.guard{index}]\nplugin = '$GUESTS/guard.wasm'\nmatcher = 'Bash'\n");
    (0..count).map(hook).collect::<String>() + GUARDS_OFF
}

fn host(bench: &mut Bench) {
    let event = events::named("PreToolUse.Bash");
    let rows = vec![
        bench.floor(&event),
        bench.configured("No hook matches", "", &events::named("PostToolUse.Bash")),
        bench.configured("One Rust plugin", &rust_plugins(1), &event),
        bench.configured("Five Rust plugins", &rust_plugins(5), &event),
        bench.configured("Twenty Rust plugins", &rust_plugins(20), &event),
        bench.configured("Both default guards", "", &event),
    ];
    table("A small event", rows);
}
