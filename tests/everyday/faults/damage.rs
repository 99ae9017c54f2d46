//! Each file that hookcell stores is damaged in turn.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::{DATA, assert_guarded, files_below, furnished};
use crate::harness::World;
use crate::harness::events::bash;

type Damage = fn(&Path, Vec<u8>) -> std::io::Result<()>;

const DAMAGES: [(&str, Damage); 4] = [
    ("emptied", |path, _| fs::write(path, "")),
    ("cut off", |path, bytes| fs::write(path, &bytes[..bytes.len() / 2])),
    ("zeroed", |path, bytes| fs::write(path, vec![0; bytes.len()])),
    ("scrambled", |path, bytes| {
        let mut random = fastrand::Rng::with_seed(1);
        fs::write(path, bytes.iter().map(|_| random.u8(..)).chain(*b"\n").collect::<Vec<_>>())
    }),
];

/// The command that a message tells the user to run.
fn advice(message: &str) -> Vec<&str> {
    let command = message.split_once("run `hookcell ").and_then(|(_, rest)| rest.split('`').next());
    match command.unwrap_or_else(|| panic!("no way out is given: {message}")) {
        "trust" => vec!["trust", "--yes"],
        command => command.split(' ').collect(),
    }
}

#[test]
fn a_damaged_file_is_mended_unasked_or_by_the_command_that_is_named() {
    let world = furnished(World::with_empty_cache());
    // Long enough for the plugins' facts to be recorded.
    std::thread::sleep(Duration::from_millis(100));
    assert_guarded(|event| world.run(event));
    let (data, cache) = (files_below(&world.path(DATA)), files_below(&world.cache()));
    assert!(data.len() >= 5 && cache.len() >= 4, "{data:?} {cache:?}");
    // Any write at all makes the cache drop an entry.
    let trials =
        data.iter().flat_map(|path| DAMAGES.map(|it| (path, it))).chain(cache.iter().map(|it| (it, DAMAGES[3])));
    for (path, (how, damage)) in trials {
        println!("{} is {how}", path.display());
        damage(path, fs::read(path).unwrap()).unwrap();
        for name in ["mine", "ours"] {
            world.run(&bash(name)).assert_blocked("");
        }
        let harmless = world.run(&bash("ls"));
        if harmless.code != 0 {
            world.hookcell(&advice(&harmless.stderr)).assert_success();
        }
        assert_guarded(|event| world.run(event));
        world.hookcell(&["log"]).assert_success();
    }
}

#[test]
fn damaged_state_does_not_lock_the_user_out() {
    for (how, damage) in DAMAGES {
        let world = World::new();
        world.configure("[hooks.limit]\nplugin = 'builtin:rate-limit'\ngrant.state = true\nconfig.calls = 1");
        world.run(&bash("ls")).assert_pass();
        for path in files_below(&world.path(DATA)) {
            println!("{} is {how}", path.display());
            damage(&path, fs::read(&path).unwrap()).unwrap();
        }
        world.run(&bash("ls")).assert_pass();
        world.run(&bash("ls")).assert_blocked("limited to 1 call");
    }
}
