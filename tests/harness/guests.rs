//! The plugins in `tests/guests/`, built on first use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use super::{Reply, World, events, repository, tools};

/// Holds a `NAME.wasm` for each of the guests.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        tools::succeed(&mut Command::new(repository().join("scripts/wasip2-target")));
        let plugins = repository().join("plugins");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "build",
            "--release",
            "--target",
            "wasm32-wasip2",
            "--target-dir",
            "target",
            "-p",
            "test-guests",
            "--examples",
        ]);
        tools::succeed(cargo.current_dir(&plugins));
        plugins.join("target/wasm32-wasip2/release/examples")
    });
    &FOLDER
}

/// A `[hooks.NAME]` table for the probe, with more lines.
pub fn probe(name: &str, lines: &str) -> String {
    format!("[hooks.{name}]\nplugin = \"$GUESTS/probe.wasm\"\n{lines}\n")
}

impl World {
    /// Runs the probe as the only configured hook, under the name `probe`.
    pub fn probe(&self, lines: &str, event: &Value) -> Reply {
        self.configure(&probe("probe", lines)).run(event)
    }

    /// The result of each of the probe's acts, whose words are separated by spaces.
    #[track_caller]
    pub fn acts<const N: usize>(&self, lines: &str, acts: [&str; N]) -> [String; N] {
        let acts = Value::from(acts.map(|act| act.split(' ').collect::<Vec<_>>()).to_vec());
        self.probe(&format!("config.acts = {acts}\n{lines}"), &events::bash("ls")).results()
    }
}

impl Reply {
    /// The lines in which a guest reported its acts.
    #[track_caller]
    pub fn results<const N: usize>(&self) -> [String; N] {
        let message = self.assert_success().message();
        let lines = message.split_once("] ").unwrap_or_default().1.lines();
        let results: Vec<_> = lines.filter(|line| !line.contains("is not trusted")).map(String::from).collect();
        results.try_into().unwrap_or_else(|_| panic!("expected {N} results: {self:?}"))
    }
}
