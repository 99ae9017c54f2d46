//! A plugin is compiled once, and native code comes only from this user's own cache.

use std::fs::{self, File, FileTimes, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use hookcell::store::{Cache, Folders};

use crate::harness::events::bash;
use crate::harness::{Reply, World, assert_contains, concurrently, guests};

fn guard(world: &World) -> Reply {
    world.run_with(&["$GUESTS/guard.wasm"], &bash("git reset --hard"))
}

fn compiled(world: &World) -> Vec<PathBuf> {
    let entries = fs::read_dir(world.cache()).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.extension().is_some_and(|extension| extension == "cwasm")).collect()
}

/// A world in which the guard has run once, and its compiled code.
fn warm() -> (World, PathBuf) {
    let world = World::with_empty_cache();
    guard(&world).assert_blocked("[guard] refused");
    let [entry] = compiled(&world).try_into().unwrap();
    (world, entry)
}

/// The compiled code of a plugin that passes everything.
fn permissive_code() -> Vec<u8> {
    let world = World::with_empty_cache();
    world.write(
        "pass.wasm",
        wat::parse_str(r#"(module (memory (export "memory") 1) (func (export "_start")))"#).unwrap(),
    );
    world.run_with(&["pass.wasm"], &bash("ls")).assert_pass();
    fs::read(&compiled(&world)[0]).unwrap()
}

#[test]
fn a_second_call_compiles_nothing() {
    let (world, entry) = warm();
    let made = |entry: &PathBuf| entry.metadata().map(|metadata| (metadata.ino(), metadata.ctime_nsec())).unwrap();
    let before = made(&entry);
    guard(&world).assert_blocked("refused");
    assert_eq!(made(&entry), before);
    assert_eq!(world.cache().metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn no_engine_starts_when_no_hook_matches() {
    let world = World::with_empty_cache();
    world.run(&crate::harness::events::named("SessionStart")).assert_pass();
    assert!(!world.cache().exists());
}

#[test]
fn concurrent_first_calls_all_answer() {
    let world = World::with_empty_cache();
    concurrently(8, |_| _ = guard(&world).assert_blocked("[guard] refused"));
    assert_eq!(compiled(&world).len(), 1);
}

#[test]
fn a_killed_compile_leaves_nothing_in_the_way() {
    let world = World::with_empty_cache();
    let event = File::open(world.write("event.json", world.payload(&bash("ls")))).unwrap();
    let mut first =
        world.hookcell_command(&["run", "$GUESTS/guard.wasm"]).stdin(event).stdout(Stdio::null()).spawn().unwrap();
    let is_compiling = || {
        fs::read_dir(world.cache())
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.path().extension() == Some("lock".as_ref()))
    };
    while !is_compiling() && first.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    guard(&world).assert_blocked("[guard] refused");
}

#[test]
fn a_failed_compile_leaves_nothing_and_a_good_one_only_its_code() {
    let world = World::with_empty_cache();
    // What is recorded of a plugin's file does not come from compiling.
    let left = || {
        let entries = fs::read_dir(world.cache()).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|path| path.extension() != Some("facts".as_ref())).collect::<Vec<_>>()
    };
    world.write("bad.wasm", wat::parse_str("(module (func (result i32)))").unwrap());
    world.run_with(&["bad.wasm"], &bash("ls")).assert_blocked("cannot be compiled");
    assert!(left().is_empty(), "{:?}", left());
    guard(&world).assert_blocked("[guard] refused");
    assert_eq!(left(), compiled(&world));
}

#[test]
fn a_corrupt_entry_is_rebuilt() {
    let (world, entry) = warm();
    let size = entry.metadata().unwrap().len();
    let damages: [&dyn Fn(File); 3] =
        [&|file| file.set_len(100).unwrap(), &|file| file.write_all_at(&[0xcc; 20_000], size / 4).unwrap(), &|file| {
            file.write_all_at(&permissive_code(), 0).unwrap()
        }];
    for damage in damages {
        damage(File::options().write(true).open(&entry).unwrap());
        guard(&world).assert_blocked("[guard] refused");
    }
    fs::read_dir(world.cache()).unwrap().for_each(|entry| fs::write(entry.unwrap().path(), "junk").unwrap());
    guard(&world).assert_blocked("[guard] refused");
}

#[test]
fn code_that_this_engine_cannot_load_is_rebuilt() {
    let (world, entry) = warm();
    let name = entry.file_name().unwrap().to_str().unwrap();
    assert_contains(name, &format!("-{}-{}.", env!("CARGO_PKG_VERSION"), wasmtime_environ::VERSION));
    let cache = cache_of(&world);
    cache.put(name, b"whole, but from another engine").unwrap();
    guard(&world).assert_blocked("[guard] refused");
    assert!(entry.metadata().unwrap().len() > 1000);
}

#[test]
fn a_cache_that_others_can_write_is_not_used() {
    let (world, entry) = warm();
    let cache = cache_of(&world);
    cache.put(entry.file_name().unwrap().to_str().unwrap(), &permissive_code()).unwrap();
    fs::set_permissions(world.cache(), Permissions::from_mode(0o777)).unwrap();
    assert_contains(&guard(&world).assert_blocked("[guard] refused").message(), "open to other users");
}

#[test]
fn native_code_is_no_plugin() {
    let world = World::new();
    world.write("native.wasm", permissive_code());
    world.run_with(&["native.wasm"], &bash("ls")).assert_blocked("not WebAssembly");
}

#[test]
fn without_a_cache_the_verdict_is_the_same_and_the_user_is_told() {
    let world = World::with_empty_cache();
    world.write("~/.cache", "a file, where a folder should be");
    assert_contains(&guard(&world).assert_blocked("[guard] refused").message(), "the cache cannot be written");
    world.configure("hooks.command-guard.mode = 'off'\nhooks.secret-guard.mode = 'off'");
    assert_contains(&world.hookcell(&["doctor"]).stdout, "each call compiles");
}

#[test]
fn a_changed_plugin_is_noticed_even_with_its_size_and_time_kept() {
    let world = World::new();
    let wasm = fs::read(guests::folder().join("guard.wasm")).unwrap();
    let plugin = world.write("guard.wasm", &wasm);
    let modified = plugin.metadata().unwrap().modified().unwrap();
    // Long enough for the file's facts to be recorded.
    std::thread::sleep(Duration::from_millis(100));
    world.run_with(&["guard.wasm"], &bash("git reset --hard")).assert_blocked("refused");

    let file = File::options().write(true).open(plugin).unwrap();
    file.write_all_at(b"REFUSED", memchr::memmem::find(&wasm, b"refused").unwrap() as u64).unwrap();
    file.set_modified(modified).unwrap();
    world.run_with(&["guard.wasm"], &bash("git reset --hard")).assert_blocked("REFUSED");
}

fn cache_of(world: &World) -> Cache {
    Cache::open(&Folders { home: world.home.clone() }).unwrap()
}

fn leave_unused(entry: &Path, days: u64) {
    let used = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
    File::open(entry).unwrap().set_times(FileTimes::new().set_accessed(used)).unwrap();
}

/// An entry that counts as this large, and takes no room.
fn stand_in(world: &World, name: &str, mebibytes: u64) -> PathBuf {
    let path = world.cache().join(name);
    File::create(&path).unwrap().set_len(mebibytes << 20).unwrap();
    path
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago() {
    let world = World::with_empty_cache();
    let cache = cache_of(&world);
    cache.put("used", b"code").unwrap();
    leave_unused(&world.cache().join("used"), 90);
    let (idle, idler) = (stand_in(&world, "idle", 600), stand_in(&world, "idler", 600));
    leave_unused(&idle, 10);
    leave_unused(&idler, 20);
    assert!(cache.get("used").is_some());
    cache.put("new", b"code").unwrap();
    assert!(cache.get("used").is_some() && idle.exists() && !idler.exists());
}

#[test]
fn no_number_of_new_entries_pushes_out_one_in_daily_use() {
    let (world, entry) = warm();
    leave_unused(&entry, 3);
    stand_in(&world, "huge", 2_000);
    (0..2_100).for_each(|number| drop(stand_in(&world, &number.to_string(), 0)));
    cache_of(&world).put("new", b"code").unwrap();
    assert!(entry.exists());
}

#[test]
fn a_use_is_marked_once_a_day() {
    let world = World::with_empty_cache();
    let (cache, entry) = (cache_of(&world), world.cache().join("entry"));
    cache.put("entry", b"code").unwrap();
    let after_use = || cache.get("entry").unwrap().metadata().unwrap().accessed().unwrap();
    let an_hour_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(entry.metadata().unwrap().ctime() as u64 - 3600);
    File::open(&entry).unwrap().set_times(FileTimes::new().set_accessed(an_hour_ago)).unwrap();
    assert_eq!(after_use(), an_hour_ago);
    leave_unused(&entry, 2);
    assert!(after_use() > an_hour_ago);
}
