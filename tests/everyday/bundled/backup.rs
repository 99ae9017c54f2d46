use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::harness::{World, events};

fn commit(world: &World) -> crate::harness::Reply {
    world.run(&events::bash("git add -A && git commit -m save"))
}

/// Oldest first.
fn backups(world: &World) -> Vec<PathBuf> {
    let paths = fs::read_dir(world.path(".backups")).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

#[test]
fn matching_files_are_copied_exactly_and_no_others() {
    let world = World::new();
    world.add_builtin("backup", "");
    let rows: Vec<u8> = (0..=255).cycle().take(1_000_000).collect();
    world.write("data/my app.db", &rows);
    world.write("main.rs", "");
    world.write("node_modules/other.db", "");
    symlink(world.write("~/outside.db", ""), world.path("link.db")).unwrap();
    commit(&world).assert_pass();
    commit(&world).assert_pass();
    assert_eq!(backups(&world).len(), 2);
    for backup in backups(&world) {
        assert_eq!(fs::read_dir(&backup).unwrap().count(), 1);
        assert!(fs::read(backup.join("data/my app.db")).unwrap() == rows);
    }
}

#[test]
fn the_oldest_go_but_only_if_they_are_ours() {
    let world = World::new();
    world.add_builtin("backup", "config = { keep = 2, patterns = ['./data/**'] }");
    let mine = world.write(".backups/1999-mine/notes", "");
    for version in ["1", "2", "3", "4", "5"] {
        world.write("data/rows", version);
        commit(&world).assert_pass();
    }
    let versions = || {
        backups(&world)[1..]
            .iter()
            .map(|backup| fs::read_to_string(backup.join("data/rows")).unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(versions(), ["4", "5"]);
    assert!(mine.exists());

    world.write("data/.env", "");
    commit(&world).assert_notice("data/.env");
    assert_eq!(versions(), ["5", "5"]);
}

#[test]
fn the_last_copy_of_a_file_that_keeps_failing_stays_while_others_go() {
    let world = World::new();
    world.add_builtin("backup", "config = { keep = 1 }");
    world.write("other.db", "");
    world.write("rows.db", "last");
    commit(&world).assert_pass();
    // A file with a second name may be a secret's, and so cannot be read.
    fs::remove_file(world.path("rows.db")).unwrap();
    fs::hard_link(world.write("~/.ssh/id_rsa", "key"), world.path("rows.db")).unwrap();
    for _ in 0..3 {
        commit(&world).assert_notice("rows.db");
    }
    let [oldest, _] = backups(&world).try_into().unwrap();
    assert_eq!(fs::read_to_string(oldest.join("rows.db")).unwrap(), "last");
}
