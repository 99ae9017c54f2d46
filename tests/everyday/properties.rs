//! The fuzzer's targets, on their seeds and on seeded changes to them.

#[path = "../fuzz/mutation.rs"]
mod mutation;
#[path = "../fuzz/targets/mod.rs"]
mod targets;

use mutation::try_changes;
use targets::{event, manifest, output, paths};

use crate::harness::repository;

#[test]
fn events() {
    try_changes(event::check, &event::seeds(repository()), 1000);
}

#[test]
fn manifests() {
    try_changes(manifest::check, &manifest::seeds(repository()), 1000);
}

#[test]
fn a_plain_programs_output() {
    try_changes(output::check, &output::seeds(repository()), 2000);
}

#[test]
fn the_path_filter() {
    try_changes(paths::check, &paths::seeds(repository()), 100);
}
