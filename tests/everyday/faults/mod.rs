//! Whatever befalls the process or its files, no guard passes what it would have denied, no user's file is lost or
//! torn, and the next call recovers or says how.

mod damage;
mod disks;
mod kills;
mod pause;
mod races;
mod surroundings;

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::{Reply, World};

const USER_CONFIG: &str = "~/.config/hookcell/hookcell.toml";
const SETTINGS: &str = "~/.claude/settings.json";
const DATA: &str = "~/.local/share/hookcell";
/// The commands that write, each of which has something to do in a [`furnished`] world.
const WRITERS: [&[&str]; 5] = [
    &["add", "./new.wasm", "--yes"],
    &["add", "./new.wasm", "--yes", "--scope", "project"],
    &["remove", "spare"],
    &["trust", "--yes"],
    &["install"],
];

/// A plugin that blocks the one command that has its name.
fn blocker(name: &str) -> Vec<u8> {
    blocker_with(&format!("name = '{name}'\nversion = '1'\nevents = ['PreToolUse']\nif = 'Bash({name})'"))
}

/// A user with settings, a pinned hook `mine`, and a trusted project whose hook is `ours` and whose file has changed.
fn furnished(world: World) -> World {
    for name in ["mine", "ours", "new"] {
        world.write(&format!("{name}.wasm"), blocker(name));
    }
    world.write(SETTINGS, "{\n  \"model\": \"opus\"\n}\n");
    world.configure(
        "# My hooks\n[hooks]\ncommand-guard.mode = 'off'\nsecret-guard.mode = 'off'\n\n\
         [hooks.spare]\nplugin = 'builtin:notify'\nmode = 'off'\n",
    );
    world.hookcell(&["add", "./mine.wasm", "--yes"]).assert_success();
    world.trust("[hooks.ours]\nplugin = './ours.wasm'\n");
    world.write("hookcell.toml", world.read("hookcell.toml") + "# Changed since\n");
    world
}

/// What the user wrote, apart from where the world lies.
fn users_files(world: &World) -> [String; 3] {
    [USER_CONFIG, SETTINGS, "hookcell.toml"].map(|path| world.read(path).replace(world.home.to_str().unwrap(), "~"))
}

/// Each hook of a [`furnished`] world does its job, and blocks no more than that.
#[track_caller]
fn assert_guarded(run: impl Fn(&serde_json::Value) -> Reply) {
    for name in ["mine", "ours"] {
        let reply = run(&bash(name));
        assert!(!reply.assert_blocked(&format!("[{name}]")).stderr.contains("failed"), "{reply:?}");
    }
    run(&bash("ls")).assert_success();
}

/// Links are not followed, so the cache that tests share is left out.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(Result::unwrap);
    let below = |entry: fs::DirEntry| match entry.file_type().unwrap() {
        kind if kind.is_dir() => files_below(&entry.path()),
        kind => kind.is_file().then(|| entry.path()).into_iter().collect(),
    };
    entries.flat_map(below).collect()
}

fn drafts(folder: &Path) -> Vec<PathBuf> {
    let is_draft = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with(".hookcell-");
    files_below(folder).into_iter().filter(is_draft).collect()
}
