//! The host's source keeps to what `docs/architecture.md` says of it.

mod imports;

use std::collections::BTreeSet;
use std::fs;

use regex_lite::Regex;

use self::imports::{Module, Sources};
use crate::harness::repository;

/// Any module may import these.
const FOUNDATIONS: [&str; 2] = ["model", "platform"];

fn page() -> String {
    fs::read_to_string(repository().join("docs/architecture.md")).unwrap()
}

fn sources() -> Sources {
    Sources::read(&repository().join("host/src"))
}

fn names_in_backticks(text: &str) -> BTreeSet<String> {
    text.split('`').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn each_module_imports_what_the_table_says() {
    let (page, sources) = (page(), sources());
    let table = page.split("\n\n").find(|block| block.starts_with("| Module")).unwrap();
    let mut unlisted: BTreeSet<_> = sources.modules().filter_map(|module| module.first().cloned()).collect();
    // A module may import only those that the table has below it.
    for row in table.lines().skip(2) {
        let cells: Vec<_> = row.split('|').collect();
        let name = cells[1].trim_matches([' ', '`']);
        assert!(unlisted.remove(name), "there is no module {name}");

        let files = sources.modules().filter(|module| module.first().is_some_and(|top| top == name));
        let mut imported: BTreeSet<_> =
            files.flat_map(|file| sources.imports_of(file)).filter_map(|it| it.first().cloned()).collect();
        imported.remove(name);
        assert!(imported.is_subset(&unlisted), "{name} imports from above it: {imported:?}");
        imported.retain(|other| !FOUNDATIONS.contains(&other.as_str()));
        assert_eq!(imported, names_in_backticks(cells[3]), "{name}");
    }
    assert_eq!(unlisted, BTreeSet::new());
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let crates = ["crates", "plugins"].into_iter().flat_map(|all| fs::read_dir(repository().join(all)).unwrap());
    let crates =
        crates.map(|entry| entry.unwrap().path()).chain(["host", "guest-sdk/rust"].map(|it| repository().join(it)));
    for folder in crates.map(|folder| folder.join("src")).filter(|folder| folder.is_dir()) {
        let sources = Sources::read(&folder);
        let circles: BTreeSet<_> = sources.modules().filter_map(|module| shortest_circle(&sources, module)).collect();
        assert!(circles.is_empty(), "in {}:\n{}", folder.display(), Vec::from_iter(circles).join("\n"));
    }
}

fn shortest_circle(sources: &Sources, start: &Module) -> Option<String> {
    let mut trails = std::collections::VecDeque::from([vec![start]]);
    let mut seen = BTreeSet::new();
    while let Some(mut trail) = trails.pop_front() {
        for next in sources.imports_of(trail.last().unwrap()) {
            if next == start {
                // Every file of a circle then names it alike.
                let first = (0..trail.len()).min_by_key(|&index| trail[index]).unwrap();
                trail.rotate_left(first);
                return Some(trail.iter().map(|module| module.join("::")).collect::<Vec<_>>().join(" -> "));
            }
            if seen.insert(next) {
                trails.push_back([&trail[..], &[next]].concat());
            }
        }
    }
    None
}

#[test]
fn only_the_modules_that_the_page_names_call_the_operating_system() {
    let (page, sources) = (page(), sources());
    let sentence = page.split('.').find(|sentence| sentence.contains("call the operating system")).unwrap();
    let allowed = names_in_backticks(sentence);
    let system_call = Regex::new(r"\b(rustix|libc|os::unix|landlock)::").unwrap();
    let strays: Vec<_> = (sources.modules())
        .filter(|module| system_call.is_match(sources.text_of(module)))
        .map(|module| module.join("/"))
        .filter(|file| !allowed.iter().any(|folder| file.starts_with(folder)))
        .collect();
    assert_eq!(strays, [""; 0]);
}

#[test]
fn no_rust_source_is_reached_through_a_link() {
    let listed = std::process::Command::new("git").args(["ls-files", "-z"]).current_dir(repository()).output().unwrap();
    let files: Vec<_> = str::from_utf8(&listed.stdout).unwrap().split_terminator('\0').collect();
    assert!(files.contains(&"host/src/lib.rs"));
    let wit = repository().join("wit").canonicalize().unwrap();
    for link in files.iter().map(|file| repository().join(file)).filter(|path| path.is_symlink()) {
        assert_eq!(link.canonicalize().unwrap(), wit, "{}", link.display());
    }
}
