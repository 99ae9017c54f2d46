//! hookcell's folders may be reached through links, and one that leads nowhere never drops a hook quietly.

use std::fs;

use crate::harness::World;
use crate::harness::events::bash;
use crate::harness::guests::probe;

/// Moves `path` into a folder of dotfiles and leaves a link, as stow does.
fn stow(world: &World, path: &str) {
    fs::rename(world.path(path), world.path("~/dotfiles")).unwrap();
    world.link(path, "$HOME/dotfiles");
}

#[test]
fn a_link_to_nothing_blocks_at_any_level() {
    let gate = probe("gate", "config.deny = 'no'");
    for path in [
        "~/.config",
        "~/.config/hookcell",
        "~/.local",
        "~/.local/share/hookcell",
        "~/.local/share/hookcell/trust",
        "~/../etc/hookcell",
    ] {
        let world = World::new();
        match path {
            _ if path.contains(".config") => world.configure(&gate),
            _ if path.contains(".local") => world.trust(&gate),
            _ => world.manage(&gate),
        };
        stow(&world, path);
        world.run(&bash("ls")).assert_blocked("[gate] no");
        fs::rename(world.path("~/dotfiles"), world.path("~/elsewhere")).unwrap();
        let cause = format!("{} is a link to a file or folder that does not exist", path.rsplit('/').next().unwrap());
        world.run(&bash("ls")).assert_blocked(&cause);
        world.hookcell(&["list"]).assert_error(&cause);
    }
}

#[test]
fn a_trust_record_that_is_a_link_to_nothing_blocks() {
    let world = World::new();
    world.trust(&probe("gate", "config.deny = 'no'"));
    let record = world.path("~/.local/share/hookcell/trust").read_dir().unwrap().next().unwrap().unwrap().path();
    stow(&world, record.to_str().unwrap());
    world.run(&bash("ls")).assert_blocked("[gate] no");
    fs::remove_file(world.path("~/dotfiles")).unwrap();
    world.run(&bash("ls")).assert_blocked("run `hookcell trust`");
}

#[test]
fn a_linked_folder_without_our_files_is_no_fault() {
    let world = World::new();
    fs::create_dir(world.path("~/dotfiles")).unwrap();
    ["~/.config", "~/.local"].into_iter().for_each(|link| _ = world.link(link, "dotfiles"));
    world.run(&bash("ls")).assert_pass();
}
