//! The commands, config and links in the manual are real.

use std::fs;
use std::path::PathBuf;

use hookcell::config::ConfigFile;
use hookcell::model::Layer;

use crate::harness::events::bash;
use crate::harness::manual::blocks;
use crate::harness::{World, assert_contains, feed, guests, repository};

/// Their commands need a registry or a toolchain, so `tests/full` runs them.
const PAGES_OF_FULL_TESTS: [&str; 7] = [
    "adopt.md",
    "distribution.md",
    "other-languages.md",
    "roll-out.md",
    "scripts.md",
    "testing.md",
    "writing-plugins.md",
];

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        ["README.md", "SECURITY.md", "CHANGELOG.md"].map(|name| repository().join(name)).into_iter().chain(docs);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The arguments of each `hookcell` command in a page's shell blocks.
fn commands(page: &str) -> Vec<Vec<String>> {
    let lines = blocks(page, "sh").map(|block| block.replace("\\\n", "")).collect::<String>();
    let words = lines.lines().map(|line| shlex::split(line).unwrap());
    let commands = words
        .flat_map(|words| words.split(|word| ["&&", "|", ">"].contains(&&**word)).map(Vec::from).collect::<Vec<_>>());
    commands
        .filter_map(|words| Some(words[words.iter().take(2).position(|word| word == "hookcell")? + 1..].to_vec()))
        .collect()
}

#[test]
fn every_command_runs() {
    let mut count = 0;
    for (path, page) in pages().into_iter().filter(|(path, _)| !PAGES_OF_FULL_TESTS.iter().any(|it| path.ends_with(it)))
    {
        let world = World::new();
        for plugin in ["guard.wasm", "check.wasm", "lint.wasm"] {
            fs::copy(guests::folder().join("guard.wasm"), world.path(plugin)).unwrap();
        }
        world.manage("").trust("").run(&bash("git reset --hard"));
        for mut words in commands(&page) {
            let line = format!("hookcell {}", words.join(" "));
            if words[0] == "add" {
                words.push("--yes".into());
            }
            // It would never end. The log's own tests run it.
            words.retain(|word| word != "--follow");
            let mut command = world.hookcell_command(&words.iter().map(String::as_str).collect::<Vec<_>>());
            let reply = feed(&mut command, &world.payload(&bash("ls")));
            assert_eq!(reply.code, 0, "{}: {line}\n{}{}", path.display(), reply.stdout, reply.stderr);
            count += 1;
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn the_readmes_first_command_shows_a_deny() {
    let first = &commands(&fs::read_to_string(repository().join("README.md")).unwrap())[0];
    assert_contains(&feed(World::with_empty_cache().hookcell_command(&[]).args(first), b"").stdout, "Verdict: deny");
}

#[test]
fn every_whole_config_parses() {
    for (path, page) in pages() {
        let is_whole =
            |block: &&str| block.contains("plugin = ") && block.contains("[hooks.") || block.contains("[policy]");
        for block in blocks(&page, "toml").filter(is_whole) {
            let config = block.replace("9f2c…", &"9f2c".repeat(16));
            ConfigFile::parse(Layer::Managed, path.clone(), &config).unwrap();
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.with_file_name(target).exists() || target.is_empty(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn every_command_has_help_with_examples_and_completes() {
    let world = World::new();
    let help = world.manage("").hookcell(&["--help"]).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let completions = world.hookcell(&["completions", "bash"]).stdout;
    for command in listed.filter_map(|line| line.split_whitespace().next()).filter(|command| *command != "help") {
        assert_contains(&world.hookcell(&[command, "--help"]).stdout, "Examples:");
        assert_contains(&completions, command);
    }
    feed(world.command("bash").arg("-n"), completions.as_bytes()).assert_success();
}
