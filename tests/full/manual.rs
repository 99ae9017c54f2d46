//! The commands and samples in the manual's pages that need toolchains.

use crate::harness::manual::{self, blocks_of};
use crate::harness::{World, assert_contains, events, guests};

/// Runs every shell block of these pages in one shell, and returns what they print.
fn follow(world: &World, pages: &[&str]) -> String {
    let script: String = pages.iter().flat_map(|page| blocks_of(page, "sh")).collect();
    manual::type_in(&mut world.with_toolchains("bash"), &script)
}

#[test]
fn a_plugin_is_made_tested_and_added() {
    // This gives the toolchain its WASI target.
    guests::folder();
    let world = World::new();
    world.write("~/event.json", world.payload(&events::bash("git push")));
    let printed = follow(&world, &["docs/writing-plugins.md", "docs/testing.md"]);
    for part in ["4 passed", "Added `no-force-push`", "1 passed", "a-push-to-main.json"] {
        assert_contains(&printed, part);
    }

    world.write("no-force-push/src/lib.rs", &blocks_of("README.md", "rust")[0]);
    world.author(&["test", "no-force-push", "--only", "publishing"]).assert_success();
    sample_passes(&world, "no-force-push", "rust", "src/lib.rs");
}

#[test]
fn the_python_and_typescript_samples_pass() {
    for (language, file) in [("python", "plugin.py"), ("ts", "src/index.ts")] {
        let world = World::new();
        world.author(&["new", "lint", "--lang", language]).assert_success();
        sample_passes(&world, "lint", language, file);
    }
}

/// Tests the linting sample of a language, with the manifest and the case that the manual gives for it.
fn sample_passes(world: &World, folder: &str, language: &str, file: &str) {
    world.write(&format!("{folder}/{file}"), &blocks_of("docs/writing-plugins.md", language)[0]);
    world.write(&format!("{folder}/plugin.toml"), &blocks_of("docs/writing-plugins.md", "toml")[0]);
    world.write(&format!("{folder}/cases.toml"), &blocks_of("docs/testing.md", "toml")[0]);
    assert_contains(&world.author(&["test", folder, "--only", "linter"]).assert_success().stdout, "1 passed");
}

#[test]
fn a_script_is_built_tried_and_added() {
    let world = World::new();
    world.write(".claude/hooks/guard.py", "import sys\nif 'reset' in sys.stdin.read(): sys.exit(2)");
    let forms = &blocks_of("docs/testing.md", "toml")[1];
    world.write("cases.toml", "[[case]]\nname = 'a reset'\nbash = 'git reset'\nexpect.verdict = 'deny'");
    let printed = follow(&world, &["docs/scripts.md", "docs/other-languages.md"]);
    for part in ["Verdict: deny", "Added `guard`", "1 passed"] {
        assert_contains(&printed, part);
    }

    world.write("cases.toml", format!("[[case]]\nname = 'each form of text'\nbash = 'ls'\n{forms}"));
    let report = world.hookcell(&["test", "--plugin", "guard.wasm", "--json"]).json();
    assert_eq!(report["cases"][0]["differences"].as_array().unwrap().len(), 4, "{report}");
}
