//! Inside a grant, `wasi:filesystem` answers as the kernel does.

#[path = "../guests/src/files.rs"]
mod native;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{World, assert_contains, tools};

fn plant(world: &World, name: &str) -> String {
    let tree = world.path(name);
    for file in ["file", "other", "full/file"] {
        world.write(&format!("{name}/{file}"), "abcdef");
    }
    fs::create_dir(tree.join("empty")).unwrap();
    for (link, target) in [("to-file", "file"), ("to-empty", "empty"), ("dangling", "missing"), ("slash", "file/")] {
        symlink(target, tree.join(link)).unwrap();
    }
    tools::succeed(world.command("mkfifo").arg(tree.join("fifo")));
    format!("{}/", tree.display())
}

/// Runs the acts in the sandbox and natively, each in a tree of its own that `@` stands for.
#[track_caller]
fn assert_as_native<const N: usize>(acts: [&str; N]) {
    let world = World::new();
    let (inside, outside) = (plant(&world, "inside"), plant(&world, "outside"));
    let sandboxed = acts.map(|act| format!("outcome {}", act.replace('@', &inside)));
    let results = world.acts("grant.write = ['inside']", sandboxed.each_ref().map(String::as_str));
    let differences = acts.iter().zip(results).filter_map(|(act, result)| {
        let expected = native::outcome(&act.replace('@', &outside).split(' ').collect::<Vec<_>>());
        (result != format!("ok {expected}").trim()).then(|| format!("{act}: {result}, but natively {expected}"))
    });
    assert_eq!(differences.collect::<Vec<_>>(), [""; 0]);
    let listing =
        |tree: &str| tools::succeed(world.command("sh").args(["-c", "find . | sort"]).current_dir(tree)).stdout;
    assert_eq!(listing(&inside), listing(&outside));
}

#[test]
fn files_open_as_their_flags_say() {
    assert_as_native([
        "open @missing r",
        "open @missing w",
        "open @missing/new wc",
        "open @file/new wc",
        "open @file wx",
        "open @empty wx",
        "open @dangling wx",
        "open @empty w",
        "open @empty r read",
        "open @file r write:x",
        "open @file w read",
        "open @file w read-at:0",
        "open @file r sync",
        "open @to-file wt",
        "read @file",
        "open @dangling wc write:x",
        "read @missing",
        "open /dev/null rw write:x read",
    ]);
}

#[test]
fn reads_and_writes_land_where_they_should() {
    assert_as_native([
        "open @file r read-at:1 read-at:5 read-at:6 read-at:99 read",
        "open @file rw write-at:2:X write:Y read",
        "open @file rw write-at:9:Z read",
        "open @file rw write-at:99999999999: read",
        "open @file rw resize:2 resize:4 read",
        "open @file rw seek:6 write:far seek:0 read",
        "open @other a write:1 seek:0 write:2",
        "read @other",
        "open @other a resize:1 write:3 sync",
        "read @other",
    ]);
}

#[test]
fn only_a_folder_can_be_gone_through_or_end_in_a_slash() {
    assert_as_native([
        "read @file/",
        "read @file/.",
        "read @to-file/",
        "read @slash",
        "read @file/../other",
        "read @missing/../other",
        "read @to-empty/../other",
        "exists @missing/..",
        "type @file/",
        "type @to-empty/",
        "list @full//",
        "open @file/ w",
        "write @new/ x",
        "remove @file/",
        "remove @to-file/",
        "remove @to-empty/",
        "rmdir @to-empty/",
        "rmdir @empty/.",
        "rename @file/ @new",
        "rename @file @new/",
        "rename @to-file/ @new",
        "mkdir-one @dangling/",
        "mkdir-one @file/",
        "mkdir-one @empty/.",
        "mkdir-one @made/",
        "rmdir @made/",
    ]);
}

#[test]
fn entries_are_made_moved_and_removed() {
    assert_as_native([
        "list @",
        "list @file",
        "type @fifo",
        "type @to-file",
        "type /dev/null",
        "read-link @to-file",
        "read-link @file",
        "mkdir-one @file",
        "mkdir-one @missing/new",
        "rmdir @file",
        "remove @empty",
        "remove @missing",
        "remove @to-empty",
        "rename @missing @new",
        "rename @file @file",
        "rename @file @empty",
        "rename @other @to-file",
        "type @to-file",
        "remove-tree @full",
    ]);
}

#[test]
fn files_and_folders_take_times() {
    assert_as_native([
        "touch @to-file 1000",
        "modified @file",
        "touch @full 2000",
        "modified @full",
        "touch @missing 1",
        "open @file w touch:3000",
        "modified @file",
        "open @other r touch:4000",
        "modified @other",
        "open @empty r touch:5000",
        "modified @empty",
    ]);
}

#[test]
fn times_change_only_under_a_write_grant() {
    let world = World::new();
    let files = ["file", "out/.env"].map(|path| world.write(path, ""));
    fs::hard_link(&files[0], world.path("out/second-name")).unwrap();
    let times = || [&files[0], &files[1], &world.project].map(|path| path.metadata().unwrap().modified().unwrap());
    let before = times();
    let acts = [
        "touch file 1",
        "open file r touch:1",
        "touch . 1",
        "open . r touch:1",
        "touch out/.env 1",
        "touch out/second-name 1",
        "open /dev/null w touch:1",
    ];
    crate::reading::assert_refused(world.acts("grant.read = ['.']\ngrant.write = ['out']", acts));
    assert_eq!(times(), before);
}

#[test]
fn each_file_and_folder_has_an_identity_of_its_own() {
    assert_as_native(["same @file @full/../file", "same @file @other", "same @.. @../..", "same @.. @../."]);
}

#[test]
fn a_folder_that_is_not_empty_stays() {
    let world = World::new();
    world.write("out/full/file", "");
    assert_contains(&world.acts("grant.write = ['out']", ["rmdir out/full"])[0], "not empty");
}

#[test]
fn a_move_out_of_the_state_is_one_across_devices() {
    let acts = ["write /state/a x", "outcome rename /state/a out/a"];
    assert_eq!(World::new().acts("grant.state = true\ngrant.write = ['out']", acts), ["ok", "ok CrossesDevices"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_does_not_spoil_a_listing() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let world = World::new();
    world.write("folder/plain", "");
    fs::write(world.path("folder").join(OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    assert_eq!(world.acts("grant.read = ['.']", ["list folder"]), ["ok plain"]);
}

#[test]
fn a_mode_is_given_only_to_something_new_under_the_write_grant() {
    let world = World::new();
    world.write("out/old", "kept");
    symlink("missing", world.path("out/link")).unwrap();
    let acts = [
        "make-file $PROJECT/out/file 4400",
        "make-folder $PROJECT/out/folder 2000",
        "make-file $PROJECT/out/old 777",
        "make-file $PROJECT/out/link 600",
        "make-file $PROJECT/other 600",
        "make-folder $PROJECT/out/.husky 700",
    ];
    let [_, _, old, link, outside, protected] = world.acts("grant = { read = ['.'], write = ['out'] }", acts);
    let mode = |path| fs::metadata(world.path(path)).unwrap().permissions().mode() & 0o7777;
    assert_eq!((mode("out/file"), mode("out/folder"), mode("out/old") & 0o111), (0o600, 0o700, 0));
    for (result, cause) in [(old, "exists"), (link, "exists"), (outside, "may not write"), (protected, "protected")] {
        assert_contains(&result, cause);
    }
    assert!(["out/missing", "other", "out/.husky"].iter().all(|path| !world.path(path).exists()));
}

#[test]
fn a_spelling_that_a_folding_volume_takes_for_a_listed_name_is_refused() {
    let world = World::new();
    for name in ["\u{17F}ecrets.json", "\u{15B}ecrets.json", ".claude/notes"] {
        world.write(name, "text");
    }
    let acts = ["read \u{17F}ecrets.json", "read \u{15B}ecrets.json", "write .claude/\u{17F}ettings.json {}"];
    let [secret, other, _] = world.acts("grant.write = ['.']", acts);
    assert!(!secret.contains("text") && other == "ok text", "{secret}, {other}");
    assert!(!world.path(".claude/\u{17F}ettings.json").exists());
}
