//! JavaScript and TypeScript: scripts against Node itself, and the SDK.

mod building;
mod scripts;
mod sdk;

use std::fs;

use crate::harness::repository;

fn fixture(name: &str) -> String {
    fs::read_to_string(repository().join("tests/full/javascript").join(name)).unwrap()
}
