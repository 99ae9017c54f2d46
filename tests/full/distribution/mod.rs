//! Publishing, fetching and verifying plugins, with a real registry, oras and cosign on loopback.

mod cosign;
mod hosted;
mod logins;
mod manual;
mod oci;
mod registry;
mod retries;
mod revoking;
mod signatures;
mod staging;
mod stalls;
mod tokens;
mod web;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hookcell::model::Digest;

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::{Reply, World};

const CONFIG: &str = "~/.config/hookcell/hookcell.toml";

/// A plugin that blocks every Bash call.
fn gate(version: u32) -> Vec<u8> {
    blocker_with(&format!("name = 'gate'\nversion = '{version}'\nevents = ['PreToolUse']\nmatcher = 'Bash'"))
}

fn pinned(address: &str, wasm: &[u8]) -> String {
    format!("[hooks.gate]\nplugin = '{address}'\nsha256 = '{}'\n", Digest::of(wasm))
}

/// The plugin itself blocks, and not a failure to run it.
#[track_caller]
fn assert_gate_runs(world: &World) {
    let explained = world.hookcell(&["explain", "--bash", "ls", "--json"]).json();
    let gate = explained["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "gate").unwrap();
    assert!(gate["verdict"] == "deny" && gate["failure"].is_null(), "{gate}");
    world.run(&bash("ls")).assert_blocked("[gate]");
}

/// The command names `cause`, and leaves the config, the pinned plugins and the cache as they were. The world needs a
/// cache of its own.
#[track_caller]
fn assert_refused(world: &World, cause: &str, command: impl FnOnce() -> Reply) {
    let before = files_below(world.folder.path());
    command().assert_error(cause);
    assert_eq!(files_below(world.folder.path()), before);
}

#[track_caller]
fn assert_not_added(world: &World, arguments: &[&str], cause: &str) {
    assert_refused(world, cause, || world.hookcell(&[&["add", "--yes"], arguments].concat()));
}

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Digest> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = paths.map(|path| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, Digest::of(&bytes))]),
        Err(_) => files_below(&path),
    });
    files.flatten().collect()
}
