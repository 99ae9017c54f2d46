//! What `install` and `adopt` write outlasts an upgrade and a moved home folder, and no project can redirect it.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::native::{USER_SETTINGS, exec_form, settings};
use crate::harness::{World, assert_contains, feed, tools};

/// Installs with `program`, and these folders on `PATH`. Returns the program that the entries name.
fn install(world: &World, program: &Path, search_path: &str) -> String {
    tools::succeed(world.command(program).arg("install").env("PATH", world.expand(search_path)));
    command(world).strip_suffix(" run --event PreToolUse").unwrap().into()
}

fn command(world: &World) -> String {
    let groups = world.read_json(USER_SETTINGS)["hooks"]["PreToolUse"].clone();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    groups[0]["hooks"][0]["command"].as_str().unwrap().into()
}

#[track_caller]
fn assert_guarded(world: &World) {
    for shell in ["sh", "bash"] {
        let run = |line| feed(world.command(shell).args(["-c", &command(world)]), &world.payload(&bash(line)));
        run("git reset --hard").assert_blocked("[command-guard]");
        run("ls").assert_pass();
    }
}

#[test]
fn a_package_managers_link_outlasts_an_upgrade_and_a_moved_home() {
    let mut world = World::new();
    let link = world.brew("1.0.0");
    assert_eq!(install(&world, &link, ""), "~/brew/bin/hookcell");
    assert_eq!(install(&world, &link.canonicalize().unwrap(), "$HOME/brew/bin"), "~/brew/bin/hookcell");
    world.brew("1.1.0");
    assert_guarded(&world);
    world.move_home("another user's $home");
    assert_guarded(&world);
    let doctor = feed(world.command(world.path("~/brew/bin/hookcell")).arg("doctor"), b"");
    assert_contains(&doctor.stdout, "calls ~/brew/bin/hookcell, which judged a trial call");
}

#[test]
fn a_version_managers_moving_link_is_taken_and_never_its_shim() {
    let world = World::new();
    let real = world.place_binary("~/mise/installs/hookcell/1.0.0/bin/hookcell");
    world.link("~/mise/installs/hookcell/1.0", "./1.0.0");
    world.link("~/mise/installs/hookcell/latest", "./1.0.0");
    world.link("~/mise/shims/hookcell", "/bin/true");
    let search_path = "$HOME/mise/shims:$HOME/mise/installs/hookcell/1.0/bin";
    assert_eq!(install(&world, &real, search_path), "~/mise/installs/hookcell/latest/bin/hookcell");
}

#[test]
fn a_binary_with_no_lasting_name_is_kept() {
    let world = World::new();
    let real = world.place_binary("~/asdf/installs/hookcell/1.0.0/bin/hookcell");
    tools::succeed(world.command(&real).args(["install", "--dry-run"]));
    assert!(!world.path("~/.local/share/hookcell/bin").exists());
    assert_eq!(install(&world, &real, ""), "~/.local/share/hookcell/bin/hookcell");
    fs::remove_dir_all(world.path("~/asdf")).unwrap();
    assert_guarded(&world);
}

#[test]
fn no_name_that_leads_through_a_project_is_registered() {
    let world = World::new();
    let real = world.place_binary("~/tools/hookcell");
    let started = world.link("bin/hookcell", "$HOME/tools/hookcell");
    world.write("~/other/.git/HEAD", "");
    world.link("~/other/bin/hookcell", "$HOME/tools/hookcell");
    world.link("~/bin/hookcell", "$PROJECT/bin/hookcell");
    world.link("~/linked", "other/bin");
    for program in [real, started] {
        let search_path = "bin:$PROJECT/bin:$HOME/other/bin:$HOME/bin:$HOME/linked";
        assert_eq!(install(&world, &program, search_path), "~/tools/hookcell");
    }
}

#[test]
fn managed_settings_name_a_link_for_all_and_none_of_one_user() {
    let world = World::new();
    world.manage("").place_binary("~/../etc/cellar/1.0.0/hookcell");
    world.link("~/../etc/bin/hookcell", "/etc/cellar/1.0.0/hookcell");
    hookcell::store::files::make_private_folder(&world.path("~/private")).unwrap();
    let mut install = world.command(world.link("~/private/hookcell", "/etc/bin/hookcell"));
    tools::succeed(install.args(["install", "--scope", "managed"]).env("PATH", "/etc/bin:/usr/bin:/bin"));
    assert_contains(&world.read("~/../etc/claude-code/managed-settings.json"), "\"/etc/bin/hookcell run --event Stop");
}

#[test]
fn entries_with_a_versioned_path_are_replaced() {
    for old in ["/opt/Cellar/hookcell/0.2.0/bin/hookcell", "/opt/hookcell-0.2.0", "'/home/a b/bin/hookcell'"] {
        let world = World::new();
        world.write(USER_SETTINGS, settings(&[("PreToolUse", &format!("{old} run --event PreToolUse"))]).to_string());
        assert_eq!(install(&world, &world.brew("1.0.0"), ""), "~/brew/bin/hookcell");
    }
}

#[test]
fn adopted_hooks_outlast_an_upgrade_and_can_be_undone_in_a_moved_home() {
    let mut world = World::new();
    let claudes = exec_form("PreToolUse", "sh", &["-c", "exit 2"]).to_string();
    let codexs = settings(&[("PreToolUse", "echo No. >&2; exit 2")]).to_string();
    world.write(USER_SETTINGS, &claudes);
    world.write("~/.codex/hooks.json", &codexs);
    tools::succeed(world.command(world.brew("1.0.0")).args(["adopt", "--yes"]));
    let link = world.brew("1.1.0");
    assert_eq!(world.hook("exit 2", &bash("ls")).code, 2);
    assert_eq!(world.read_json(USER_SETTINGS)["hooks"]["PreToolUse"][0]["hooks"][0]["command"], json!(link));
    assert_contains(&tools::succeed(world.command(link).args(["adopt", "--yes"])).stdout, "Nothing to change");

    world.move_home("moved");
    let wrapped = &world.read_json("~/.codex/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
    let reply = feed(world.command("sh").args(["-c", wrapped.as_str().unwrap()]), &world.payload(&bash("ls")));
    assert_contains(&(reply.stdout + &reply.stderr), "No.");
    world.hookcell(&["adopt", "--undo"]).assert_success();
    assert_eq!((world.read(USER_SETTINGS), world.read("~/.codex/hooks.json")), (claudes, codexs));
}

#[test]
fn install_compiles_for_every_trusted_project_whatever_became_of_the_others() {
    let world = World::with_empty_cache();
    world.configure("[hooks]\ncommand-guard.mode = 'off'\nsecret-guard.mode = 'off'");
    let compiled = || {
        let files = fs::read_dir(world.cache()).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|file| file.extension() == Some("cwasm".as_ref())).count()
    };
    world.write("~/.git/HEAD", "");
    for name in ["one", "two", "vanished", "project"] {
        world.write(&format!("~/{name}/a.wasm"), blocker_with(&format!("name = '{name}'\nversion = '1'")));
        world.write(&format!("~/{name}/hookcell.toml"), "[hooks.a]\nplugin = './a.wasm'");
        tools::succeed(world.hookcell_command(&["trust", "--yes"]).current_dir(world.home.join(name)));
    }
    fs::remove_dir_all(world.path("~/vanished")).unwrap();
    let id = hookcell::model::Digest::of(world.project.as_os_str().as_encoded_bytes());
    world.write(&format!("~/.local/share/hookcell/trust/{id}.json"), "{");
    fs::remove_dir_all(world.cache()).unwrap();

    let reply = world.hookcell(&["install"]);
    assert_contains(&reply.assert_success().stderr, "is damaged");
    assert_eq!((compiled(), reply.stderr.lines().count()), (2, 1), "{reply:?}");
}
