//! Each capability beside files, through the SDK, against real programs and servers.

mod exec;
mod http;
mod launch;
mod notify;
mod once_and_background;
mod socket;

use std::fs::File;
use std::os::unix::fs::{FileExt, symlink};

use serde_json::json;

use crate::harness::{World, assert_contains, events};

const TRANSCRIPT: &str = "~/.claude/projects/-home-dev-project/11111111-1111-4111-8111-111111111111.jsonl";

#[test]
fn each_is_refused_with_the_line_that_would_allow_it() {
    let server = crate::harness::servers::HttpServer::saying("");
    let url = server.url("/a");
    let calls: [&[&str]; 7] = [
        &["variable", "HOME"],
        &["tail", "1"],
        &["exec", "status"],
        &["command", "git", "status"],
        &["http", "GET", &url],
        &["socket", "ui", "1"],
        &["notify", "a", "b"],
    ];
    let http = format!(r#"http = ["{url}"]"#);
    let lines = [
        r#"env = ["HOME"]"#,
        "transcript = true",
        "exec.status = [",
        r#"exec.git = ["git", "status"]"#,
        &http,
        "socket.ui = ",
        "notify = true",
    ];
    for (result, line) in World::new().calls("", &[], calls).iter().zip(lines) {
        assert!(result.starts_with("error") && result.contains("[hooks.caller.grant]"), "{result}");
        assert_contains(result, line);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn only_named_variables_are_seen() {
    let [role, unset, other] = World::new().calls(
        "grant.env = ['ROLE', 'UNSET']",
        &[("ROLE", "admin"), ("OTHER", "private")],
        [&["variable", "ROLE"], &["variable", "UNSET"], &["variable", "OTHER"]],
    );
    assert_eq!([role, unset], ["ok admin", "ok unset"]);
    assert!(other.starts_with("error") && !other.contains("private"), "{other}");
}

#[test]
fn a_transcript_of_100_mb_is_read_from_its_end_for_little() {
    let world = World::new();
    assert_eq!(world.calls("grant.transcript = true", &[], [&["tail", "2"]]), ["ok"]);

    let file = File::options().write(true).open(world.write(TRANSCRIPT, "")).unwrap();
    file.write_all_at("\nold\né\r\n\nnew\n".as_bytes(), 100_000_000).unwrap();
    let lines = "grant.transcript = true\nlimits = { fuel = 200_000, memory = '4MiB', output = '10KiB' }";
    assert_eq!(world.calls(lines, &[], [&["tail", "2"]]), ["ok new,é"]);
}

#[test]
fn the_transcript_grant_reaches_no_other_file() {
    let world = World::new();
    let other = world.write(&TRANSCRIPT.replace("11111111-", "other-"), "private");
    let [read] = world.acts("grant.transcript = true", [&format!("read {}", other.display())]);
    assert!(read.starts_with("error"), "{read}");

    symlink(&other, world.path(TRANSCRIPT)).unwrap();
    let [linked] = world.calls("grant.transcript = true", &[], [&["tail", "1"]]);
    assert!(linked.starts_with("error"), "{linked}");

    let event = events::with(events::bash("ls"), json!({ "transcript_path": world.write("~/notes", "private") }));
    assert_eq!(world.run(&event).results(), ["ok"]);
}

#[test]
fn a_save_that_is_cut_short_leaves_the_old_value() {
    let world = World::new();
    let lines = "grant.state = true\nlimits.disk = '400KiB'";
    let [_, cut, kept] = world.calls(lines, &[], [&["save", "3"], &["save", "1000000"], &["load"]]);
    assert_contains(&cut, "cannot use /state/value");
    assert_eq!(kept, "ok xxx");
    assert_eq!(world.calls(lines, &[], [&["save", "1"], &["load"]]), ["ok", "ok x"]);
}
