//! The host's modules import what `docs/architecture.md` says that they do.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex_lite::Regex;

use crate::harness::repository;

fn source_below(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { source_below(&path) } else { fs::read_to_string(path).unwrap() }).collect()
}

fn found<'a>(pattern: &str, text: &'a str) -> BTreeSet<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

#[test]
fn each_module_imports_what_the_table_says() {
    let (page, host) =
        (fs::read_to_string(repository().join("docs/architecture.md")).unwrap(), repository().join("host/src"));
    let table = page.split("\n\n").find(|block| block.starts_with("| Module")).unwrap();
    let root = fs::read_to_string(host.join("lib.rs")).unwrap();
    let modules = found(r"mod (\w+);", &root);
    assert_eq!(found(r"(?m)^\| `(\w+)`", table), modules);

    for row in table.lines().skip(2).filter(|row| !row.ends_with("Anything |")) {
        let cells: Vec<_> = row.split('|').collect();
        let module = cells[1].trim_matches([' ', '`']);
        let source = source_below(&host.join(module));
        let paths = found(r"crate::(\w+|\{[^}]*)", &source).into_iter().flat_map(|path| found(r"(\w+)", path));
        let imported = paths.filter(|name| modules.contains(name) && ![module, "hook", "platform"].contains(name));
        assert_eq!(imported.collect::<BTreeSet<_>>(), found(r"`(\w+)`", cells[3]), "{module}");
    }
}
