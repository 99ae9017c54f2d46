use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::harness::{World, events, tools};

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

#[test]
fn copies_keep_their_modes_in_a_folder_that_only_the_user_can_enter() {
    let world = World::new();
    world.add_builtin("backup", "");
    let modes =
        [("private/a.db", 0o600), ("private", 0o700), ("open/b.db", 0o644), ("open/c.db", 0o750), ("open", 0o755)];
    for (path, mode) in modes {
        if path.ends_with(".db") {
            world.write(path, "rows");
        }
        fs::set_permissions(world.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }
    let mut run = world.command("sh");
    run.args(["-c", r#"umask 022; exec "$0" run"#, crate::harness::HOOKCELL]);
    crate::harness::feed(&mut run, &world.payload(&events::bash("git commit"))).assert_pass();
    let [backup] = backups(&world).try_into().unwrap();
    for (path, mode) in modes.into_iter().chain([("", 0o700)]) {
        assert_eq!(fs::metadata(backup.join(path)).unwrap().permissions().mode() & 0o7777, mode, "{path}");
    }
}

#[test]
fn git_sees_no_copy_whatever_the_folder_held() {
    for (file, text) in [("notes", ""), (".gitignore", "*\n!*/\n!*.db\n!.gitignore")] {
        let world = World::new();
        world.add_builtin("backup", "");
        tools::succeed(world.command("git").arg("init"));
        world.write(&format!(".backups/{file}"), text);
        world.write("rows.db", "");
        commit(&world).assert_pass();
        commit(&world).assert_pass();
        let status = tools::succeed(world.command("git").args(["status", "--porcelain", "-uall"]));
        assert_eq!(status.stdout, format!("?? .backups/{file}\n?? rows.db\n"));
    }
}

#[test]
fn a_search_of_200_000_files_fits_well_within_the_default_fuel() {
    let world = World::new();
    world.add_builtin("backup", "");
    for number in 0..2000 {
        world.write(&format!("packages/app/src/part-{}/module-{number}.ts", number / 50), "");
    }
    let report = world.hookcell(&["explain", "--bash", "git commit", "--json"]).json();
    let backup = report["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "backup").unwrap();
    assert!(backup["failure"].is_null() && backup["fuel"].as_u64().unwrap() * 100 < 700_000_000, "{backup}");
}
