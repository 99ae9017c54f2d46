//! What must hold of any bytes that the host reads. Each target has `check`, which panics if an input breaks it, and
//! `seeds`. The fuzzer and the seeded tests share them.

pub mod event;
pub mod manifest;
pub mod output;
pub mod paths;

use std::fs;
use std::path::Path;

/// The content of each file in or below `folder` whose name ends so, in a fixed order.
fn files_in(folder: &Path, ending: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let contents = |path: &Path| match path.to_str().unwrap() {
        name if path.is_dir() && !name.ends_with("/target") => files_in(path, ending),
        name if name.ends_with(ending) => vec![fs::read(path).unwrap()],
        _ => Vec::new(),
    };
    paths.iter().flat_map(|path| contents(path)).collect()
}
