//! A pinned copy is removed once nothing needs it, and never before.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use hookcell::model::Digest;

use crate::harness::manifests::blocker_with;
use crate::harness::{World, concurrently, feed};
use crate::managing::CONFIG;

const DATA: &str = "~/.local/share/hookcell";

fn gate(version: usize) -> Vec<u8> {
    blocker_with(&format!("name = 'gate'\nversion = '{version}'\nevents = ['PreToolUse']"))
}

fn copy(world: &World, version: usize) -> PathBuf {
    world.path(&format!("{DATA}/plugins/{}.wasm", Digest::of(&gate(version))))
}

fn pin(version: usize) -> String {
    format!("[hooks.other]\nplugin = 'gone.wasm'\nsha256 = '{}'\n", Digest::of(&gate(version)))
}

fn with_added_gate() -> World {
    let world = World::new();
    world.write("gate.wasm", gate(1));
    world.hookcell(&["add", "gate.wasm", "--yes"]).assert_success();
    world
}

/// Whether the copy of the added gate outlasts the removal of its hook.
fn outlasts_removal(world: &World) -> bool {
    world.hookcell(&["remove", "gate", "--scope", "user"]).assert_success();
    copy(world, 1).exists()
}

#[test]
fn update_remove_and_trust_free_the_copies_that_they_replace() {
    let world = with_added_gate();
    fs::write(copy(&world, 1).with_extension("signatures.json"), "[]").unwrap();
    world.write("gate.wasm", gate(2));
    world.hookcell(&["update"]).assert_success();
    assert!(!copy(&world, 1).exists() && copy(&world, 2).exists());
    world.hookcell(&["remove", "gate"]).assert_success();
    assert_eq!(fs::read_dir(world.path(DATA).join("plugins")).unwrap().count(), 0);

    world.trust("hooks.gate.plugin = 'gate.wasm'").write("gate.wasm", gate(3));
    world.hookcell(&["trust", "--yes"]).assert_success();
    assert!(!copy(&world, 2).exists() && copy(&world, 3).exists());
}

#[test]
fn a_copy_stays_while_any_config_or_record_names_it() {
    let needs: [&dyn Fn(&World); 4] = [
        &|world| _ = world.configure(&(world.read(CONFIG) + &pin(1) + "mode = 'off'")),
        &|world| _ = world.manage(&pin(1)),
        &|world| _ = world.write(&format!("{DATA}/adopted/ledger.json"), serde_json::json!([pin(1)]).to_string()),
        &|world| {
            world.write("~/disk/gate.wasm", gate(1));
            world.write("~/disk/hookcell.toml", "hooks.gate.plugin = 'gate.wasm'");
            feed(world.hookcell_command(&["trust", "--yes"]).current_dir(world.path("~/disk")), b"").assert_success();
            fs::remove_dir_all(world.path("~/disk")).unwrap();
        },
    ];
    for (index, need) in needs.iter().enumerate() {
        let world = with_added_gate();
        need(&world);
        assert!(outlasts_removal(&world), "{index}");
    }
}

#[test]
fn every_copy_stays_while_a_config_or_record_cannot_be_read() {
    let faults: [&dyn Fn(&World); 5] = [
        &|world| _ = world.configure(&(world.read(CONFIG) + "[hooks.typo]")),
        &|world| _ = world.manage("broken"),
        &|world| _ = world.write(&format!("{DATA}/trust/cut.json"), "{\"format\": 1,"),
        &|world| _ = world.write(&format!("{DATA}/adopted/ledger.json"), ""),
        &|world| symlink(world.path("~/unmounted"), world.path(DATA).join("trust")).unwrap(),
    ];
    for (index, fault) in faults.iter().enumerate() {
        let world = with_added_gate();
        fault(&world);
        assert!(outlasts_removal(&world), "{index}");
    }
}

#[test]
fn a_copy_that_waits_for_a_projects_approval_stays() {
    let world = with_added_gate();
    world.write("hookcell.toml", "hooks.lint.plugin = 'builtin:lint'\nhooks.lint.mode = 'off'\n");
    world.hookcell(&["add", "gate.wasm", "--scope", "project", "--yes"]).assert_success();
    fs::remove_file(world.path("gate.wasm")).unwrap();
    assert!(outlasts_removal(&world));
    world.hookcell(&["trust", "--yes"]).assert_success();
    world.hookcell(&["remove", "gate"]).assert_success();
    assert!(!copy(&world, 1).exists());
}

#[test]
fn a_copy_whose_hook_is_taken_out_by_hand_stays_for_a_month() {
    let world = with_added_gate();
    let config = world.read(CONFIG);
    let sweeps_it = |config: &str| {
        world.configure(config).hookcell(&["update", "--scope", "project"]).assert_success();
        !copy(&world, 1).exists()
    };
    let mark = world.path(&format!("{DATA}/unneeded/{}", Digest::of(&gate(1))));
    let let_a_year_pass = || {
        let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(365 * 86_400);
        File::open(&mark).unwrap().set_modified(long_ago).unwrap();
    };
    assert!(!sweeps_it("") && !sweeps_it(""));
    let_a_year_pass();
    assert!(!sweeps_it(&config) && !sweeps_it(""));
    let_a_year_pass();
    assert!(sweeps_it(""));
}

#[test]
fn a_staged_copy_stays() {
    let world = World::new();
    world.manage("").write("gate.wasm", gate(1));
    world.hookcell(&["add", "gate.wasm", "--scope", "managed", "--yes"]).assert_success();
    symlink("/etc/hookcell/plugins", world.path(DATA).join("plugins")).unwrap();
    world.hookcell(&["remove", "gate", "--scope", "managed"]).assert_success();
    assert_eq!(fs::read_dir(world.etc().join("hookcell/plugins")).unwrap().count(), 1);
}

#[test]
fn nothing_is_removed_while_another_command_keeps_a_plugin() {
    let world = with_added_gate();
    let lock = File::open(world.path(DATA).join("locks/plugins")).unwrap();
    lock.lock().unwrap();
    assert!(outlasts_removal(&world));
}

#[test]
fn concurrent_adds_keep_their_copies() {
    let world = World::with_empty_cache();
    concurrently(6, |index| {
        let (name, file) = (format!("gate{index}"), format!("{index}.wasm"));
        world.write(&file, gate(index));
        for _ in 0..3 {
            world.hookcell(&["add", &file, "--name", &name, "--yes"]).assert_success();
            assert!(copy(&world, index).exists());
            world.hookcell(&["remove", &name]).assert_success();
        }
        world.hookcell(&["add", &file, "--name", &name, "--yes"]).assert_success();
    });
    assert!((0..6).all(|index| copy(&world, index).exists()));
}
