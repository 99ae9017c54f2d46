//! Nothing without a grant, and no secret with one.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::harness::events::{self, bash};
use crate::harness::guests::probe;
use crate::harness::{World, assert_contains, feed, tools};

const READ_PROJECT: &str = "grant.read = ['.']";

#[track_caller]
pub fn assert_refused<const N: usize>(results: [String; N]) {
    for (index, result) in results.iter().enumerate() {
        assert!(result.starts_with("error Permission denied"), "act {index}: {result}");
    }
}

fn world() -> World {
    let world = World::new();
    for secret in
        [".env", "sub/.env.local", "id_rsa", ".git/config", "~/.ssh/id_ed25519", "~/.aws/credentials", "~/diary.txt"]
    {
        world.write(secret, "classified");
    }
    for open in ["src/main.rs", ".env.example", "lib/a.txt"] {
        world.write(open, "open");
    }
    world
}

#[test]
fn no_file_without_a_grant() {
    let acts = [
        "read src/main.rs",
        "read $PROJECT/src/main.rs",
        "read /etc/passwd",
        "list .",
        "exists $HOME/diary.txt",
        "write new x",
        "write /state/a x",
    ];
    assert_refused(world().acts("", acts));
}

#[test]
fn no_variable_or_socket_without_a_grant() {
    let (world, listener) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port();
    world.configure(&probe(
        "probe",
        &format!("config.acts = [['env'], ['connect', '127.0.0.1:{port}'], ['bind-udp', '127.0.0.1:0'], ['look-up', 'localhost:{port}']]"),
    ));
    let [env, tcp, udp, name] =
        feed(world.hookcell_command(&["run"]).env("ANTHROPIC_API_KEY", "key"), &world.payload(&bash("ls"))).results();
    assert_eq!(env, "ok");
    assert_refused([tcp, udp]);
    assert_contains(&name, "failed to lookup");
}

#[test]
fn granted_files_open_by_their_real_or_relative_paths() {
    let acts =
        ["read $PROJECT/src/main.rs", "read src/main.rs", "read ./src/../.env.example", "read lib/a.txt", "list src"];
    assert_eq!(world().acts(READ_PROJECT, acts), ["ok open", "ok open", "ok open", "ok open", "ok main.rs"]);
}

#[test]
fn relative_paths_start_at_the_events_cwd_and_grants_at_the_root() {
    let event = events::with(bash("ls"), json!({ "cwd": "/home/dev/project/src" }));
    let reply = world()
        .probe("config.acts = [['read', 'main.rs'], ['read', '../lib/a.txt']]\ngrant.read = ['src', 'lib']", &event);
    assert_eq!(reply.results(), ["ok open", "ok open"]);
}

#[test]
fn a_project_that_is_reached_through_a_link_opens_as_written() {
    let world = world();
    symlink(&world.project, world.path("~/link")).unwrap();
    let event = events::with(bash("ls"), json!({ "cwd": "/home/dev/link" }));
    let reply = world.probe(
        "config.acts = [['read', '$HOME/link/src/main.rs'], ['read', '$HOME/link/.env']]\ngrant.read = ['.']",
        &event,
    );
    let [open, secret] = reply.results();
    assert_eq!(open, "ok open");
    assert_refused([secret]);
}

#[test]
fn nothing_leads_out_of_a_grant() {
    let world = world();
    symlink("../diary.txt", world.path("relative")).unwrap();
    symlink(&world.home, world.path("absolute")).unwrap();
    let acts = [
        "read ../diary.txt",
        "read src/../../diary.txt",
        "read relative",
        "read absolute/diary.txt",
        "list absolute/",
        "list ..",
    ];
    assert_refused(world.acts(READ_PROJECT, acts));
    assert_refused(world.acts("grant.read = ['src']", ["read lib/a.txt", "read src/../lib/a.txt"]));
    assert_refused(world.acts("grant.read = ['absolute']", ["read absolute/diary.txt", "read $HOME/diary.txt"]));
}

#[test]
fn secrets_are_withheld_under_any_name() {
    let world = world();
    world.write("CASE/.ENV", "classified");
    symlink(".env", world.path("innocent")).unwrap();
    symlink(".git", world.path("folder")).unwrap();
    fs::hard_link(world.path("id_rsa"), world.path("second-name")).unwrap();
    symlink(world.write("settings/dev", "classified"), world.path(".env.dev")).unwrap();
    let acts = [
        "read .env",
        "read sub/.env.local",
        "read src/../.env",
        "read CASE/.ENV",
        "read .git/config",
        "read innocent",
        "read folder/config",
        "read second-name",
        "read .env.dev",
        "read settings/dev",
    ];
    assert_refused(world.acts(READ_PROJECT, acts));
    assert_refused(world.acts("grant.read = ['folder', 'innocent']", ["read folder/config", "read innocent"]));
}

#[test]
fn even_the_widest_grant_withholds_keys_our_folders_and_our_environment() {
    let acts = [
        "read $HOME/.ssh/id_ed25519",
        "read $HOME/.aws/credentials",
        "read $HOME/.config/hookcell/hookcell.toml",
        "read /proc/self/environ",
    ];
    assert_refused(world().acts("grant.read = ['/']", acts));
    assert_eq!(
        world().acts("grant.read = ['/']", ["read $HOME/diary.txt", "read lib/a.txt"]),
        ["ok classified", "ok open"]
    );
}

#[test]
fn secrets_can_be_seen_to_exist() {
    assert_eq!(
        world().acts(READ_PROJECT, ["exists .env", "exists sub/.env", "list sub"]),
        ["ok true", "ok false", "ok .env.local"]
    );
}

#[test]
fn a_secret_that_is_granted_by_its_own_path_opens() {
    let [env, git, other] =
        world().acts("grant.read = ['.', '.env', '.git']", ["read .env", "read .git/config", "read id_rsa"]);
    assert_eq!([env, git], ["ok classified", "ok classified"]);
    assert_refused([other]);
}

#[test]
fn a_fifo_or_a_loop_of_links_does_not_hang() {
    let world = world();
    tools::succeed(world.command("mkfifo").arg("pipe"));
    symlink("loop", world.path("loop")).unwrap();
    let [read, write, looped] = world.acts("grant.write = ['.']", ["read pipe", "write pipe x", "read loop"]);
    assert_refused([read, write]);
    assert_contains(&looped.to_lowercase(), "loop");
}

#[test]
fn a_plugin_learns_only_where_the_events_own_paths_lead() {
    let world = world();
    symlink("diary", world.path("notes")).unwrap();
    let acts = "config.acts = [['real-path', 'notes'], ['real-path', '/etc'], ['facts']]";
    let expected =
        ["ok $PROJECT/diary", "error not named", "ok probe $PROJECT $HOME claude"].map(|line| world.expand(line));
    assert_eq!(world.probe(acts, &bash("cat notes|wc")).results(), expected);
    assert_eq!(world.probe(acts, &events::pre_tool_use("Read", json!({ "file_path": "notes" }))).results(), expected);
}
