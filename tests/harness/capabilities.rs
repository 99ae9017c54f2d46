//! Runs the guest that calls capabilities, and the bundled plugins, as configured hooks.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

use super::{Reply, World, events, feed};

impl World {
    /// The result of each call. `lines` go in the hook's table, and `variables` in hookcell's environment.
    #[track_caller]
    pub fn calls<const N: usize>(&self, lines: &str, variables: &[(&str, &str)], calls: [&[&str]; N]) -> [String; N] {
        self.configure_calls(lines, &calls).run_in(variables, &events::bash("ls")).results()
    }

    pub fn configure_calls(&self, lines: &str, calls: &[&[&str]]) -> &Self {
        self.configure(&format!(
            "[hooks.caller]\nplugin = '$GUESTS/caller.wasm'\nconfig.calls = {}\n{lines}",
            json!(calls)
        ))
    }

    /// `hookcell run`, with more in its environment.
    pub fn run_in(&self, variables: &[(&str, &str)], event: &Value) -> Reply {
        feed(self.hookcell_command(&["run"]).envs(variables.iter().copied()), &self.payload(event))
    }

    /// Adds a bundled plugin with all that it asks for, and these lines in its table.
    pub fn add_builtin(&self, name: &str, lines: &str) -> &Self {
        self.hookcell(&["add", &format!("builtin:{name}"), "--yes"]).assert_success();
        let table = format!("[hooks.{name}]\n");
        self.configure(&self.read("~/.config/hookcell/hookcell.toml").replace(&table, &format!("{table}{lines}\n")))
    }

    /// Writes a shell script that can be run.
    pub fn program(&self, path: &str, script: &str) -> PathBuf {
        let path = self.write(path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Makes `name` lead to loopback, with no name server to ask about any other.
    pub fn name_loopback(&self, name: &str) {
        self.write("~/../etc/hosts", format!("127.0.0.1 localhost {name}\n"));
        self.write("~/../etc/nsswitch.conf", "hosts: files\n");
    }
}

/// A value for `PATH` that has these folders first.
pub fn path_with(folders: &[&Path]) -> String {
    let first: String = folders.iter().map(|folder| format!("{}:", folder.display())).collect();
    first + &env::var("PATH").unwrap()
}

/// Waits for what another process is about to do.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}
