//! The decision log, and `hookcell log`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::events::{self, bash, named};
use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, World, assert_contains, concurrently, feed, repository};
use crate::policy::probe_digest;

const LOG: &str = "~/.local/share/hookcell/log/decisions.jsonl";

fn logged(world: &World, filter: &[&str]) -> Vec<Value> {
    let printed = world.hookcell(&[&["log", "--json"], filter].concat());
    printed.assert_success().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(world: &World, filter: &[&str], key: &str) -> Vec<String> {
    logged(world, filter).iter().map(|line| line[key].as_str().unwrap().into()).collect()
}

/// Makes the next line the last one of the current file.
fn fill(world: &World) {
    let mut log = File::options().append(true).create(true).open(world.path(LOG)).unwrap();
    log.write_all(&[&vec![b' '; 8 << 20][..], b"\n"].concat()).unwrap();
}

fn follow(world: &World, then: impl FnOnce(&mut dyn FnMut() -> Value)) {
    let mut follower =
        world.hookcell_command(&["log", "--follow", "--json", "-n", "9"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    then(&mut || serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap());
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn a_line_says_who_decided_what_and_is_private() {
    let world = World::new();
    world.probe("config.deny = 'no'", &bash("ls -l"));
    let line: Value = serde_json::from_str(&world.read(LOG)).unwrap();
    let expected = json!({
        "format": 1, "decision": "deny", "hook": "probe", "layer": "user", "digest": probe_digest(), "reason": "no",
        "blocks": true, "event": "PreToolUse", "tool": "Bash", "subject": "ls -l", "agent": "claude",
        "session": bash("")["session_id"], "project": world.project, "uid": rustix::process::getuid().as_raw(),
    });
    assert_eq!(events::with(line.clone(), expected), line);
    assert!(line["fuel"].as_u64() > Some(0) && line["host"] != "", "{line}");
    humantime::parse_rfc3339(line["time"].as_str().unwrap()).unwrap();
    assert_eq!(world.path(LOG).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn every_kind_is_logged_but_passes_and_trials() {
    let world = World::new();
    world.probe("config.tell = 'hello'", &bash("ls"));
    world.configure(&probe("probe", "config.deny = 'no'")).hookcell(&["explain", "--live", "--bash", "ls"]);
    assert!(!world.path(LOG).exists());
    for lines in [
        "config.ask = 'sure?'",
        "config = { approve = 'fine', input.command = 'pwd' }\ngrant.powers = ['approve', 'rewrite']",
        "config.acts = [['read', '/etc/passwd']]",
        "config.fail = 'broken'",
        "not TOML",
    ] {
        world.probe(lines, &bash("ls"));
    }
    feed(&mut world.hookcell_command(&["run"]), b"not an event");
    assert_eq!(
        column(&world, &[], "decision"),
        ["ask", "approve", "rewrite", "refusal", "failure", "failure", "failure"]
    );
    assert_eq!(column(&world, &["--decision", "failure"], "hook"), ["probe", "hookcell", "hookcell"]);
}

#[test]
fn secrets_are_masked_and_outside_text_stays_text() {
    let world = World::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let command = format!("curl -H 'Authorization: Bearer {token}'\n\x1b[2Jforged {}", "x".repeat(1 << 20));
    world.probe(&format!("config.deny = 'found {token}'"), &bash(&command));
    world.probe("config.output.stdout = 'classified'\ngrant.powers = ['rewrite']", &named("PostToolUse.Bash"));
    let log = world.read(LOG);
    assert!(!log.contains(&token) && !log.contains("classified") && log.len() < 8 << 10, "{log}");
    assert_contains(&world.hookcell(&["log"]).stdout, "⏎forged");
}

#[test]
fn concurrent_calls_lose_no_line_to_each_other_or_to_rotation() {
    let world = World::new();
    world.probe("config.deny = 'no'", &bash("first"));
    fill(&world);
    concurrently(16, |index| _ = world.run(&bash(&format!("echo {index}"))).assert_blocked("no"));
    assert_eq!(logged(&world, &[]).len(), 17);
    assert!(world.path(&LOG.replace(".jsonl", ".1.jsonl")).exists());

    for _ in 0..6 {
        world.run(&bash("ls"));
        fill(&world);
    }
    let kept = fs::read_dir(world.path(LOG).parent().unwrap()).unwrap().flatten();
    assert_eq!(kept.filter(|file| file.path().extension() == Some("jsonl".as_ref())).count(), 5);
}

#[test]
fn trouble_with_the_log_changes_no_verdict() {
    let world = World::new();
    fs::create_dir_all(world.path(LOG)).unwrap();
    assert_eq!(world.probe("config.ask = 'sure?'", &bash("ls")).assert_asks("sure?").message(), "");
}

#[test]
fn a_line_that_was_cut_short_costs_no_other() {
    let world = World::new();
    world.write(LOG, r#"{"format":1,"time":"20"#);
    world.probe("config.deny = 'no'", &bash("ls"));
    assert_eq!(column(&world, &[], "reason"), ["no"]);
}

#[test]
fn the_last_lines_are_read_from_the_end_across_blocks_and_files() {
    let world = World::new();
    let line =
        |n: usize| format!("{}\n", json!({ "format": 1, "hook": format!("h{n}"), "reason": "x".repeat(n * 900) }));
    world.write(&LOG.replace(".jsonl", ".1.jsonl"), "damaged\n".to_string() + &(0..95).map(line).collect::<String>());
    world.write(LOG, (95..100).map(line).collect::<String>() + r#"{"format":1,"ti"#);
    let hooks = |first: usize| (first..100).map(|n| format!("h{n}")).collect::<Vec<_>>();
    for last in [0, 1, 5, 6, 100, 101] {
        assert_eq!(column(&world, &["-n", &last.to_string()], "hook"), hooks(100 - last.min(100)));
    }
    assert_eq!(column(&world, &["-n", "1", "--hook", "h3"], "hook"), ["h3"]);

    let recent = world.hookcell(&["log"]);
    assert!(recent.stdout.starts_with("There are earlier") && recent.stderr.is_empty(), "{}", recent.stderr);
    assert_contains(&world.hookcell(&["log", "-n", "100"]).stderr, "1 damaged");
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_is_an_error_unless_its_reader_has_gone() {
    let world = World::new();
    world.probe("config.deny = 'no'", &bash("ls"));
    for arguments in [&["log", "--json"][..], &["log", "--follow"], &["completions", "bash"]] {
        let into =
            |out: Stdio| crate::harness::Reply::from(world.hookcell_command(arguments).stdout(out).output().unwrap());
        into(File::create("/dev/full").unwrap().into()).assert_error("cannot write the output");
        let (_, closed) = std::io::pipe().unwrap();
        into(closed.into()).assert_pass();
    }
}

#[test]
fn a_log_of_format_1_is_filtered_and_summarised() {
    let world = World::new();
    world.write(LOG, fs::read(repository().join("tests/stored/log-1.jsonl")).unwrap());
    world.probe("mode = 'monitor'\nconfig.deny = 'no'", &bash("ls")).assert_pass();
    assert_eq!(column(&world, &[], "hook"), ["gate", "trial", "trial", "hookcell", "probe"]);
    assert_eq!(column(&world, &["--would-block"], "hook"), ["trial", "probe"]);
    assert_eq!(column(&world, &["--since", "1h"], "hook"), ["probe"]);
    assert_eq!(column(&world, &["--hook", "trial", "-n", "1"], "decision"), ["refusal"]);
    assert_eq!(column(&world, &["--session", "second"], "hook"), ["hookcell"]);
    assert_eq!(
        world.hookcell(&["log", "--summary", "--json", "--hook", "trial"]).json(),
        json!([{ "hook": "trial", "mode": "monitor", "decisions": { "deny": 1, "refusal": 1 }, "blocks": 1 }])
    );
    assert_contains(&world.hookcell(&["log", "--summary"]).stdout, "would have blocked 1");
    assert_contains(&world.hookcell(&["log"]).stdout, "deny (would have blocked)  probe  Bash ls\n    no");
}

#[test]
fn following_goes_on_across_a_rotation_and_shows_background_hooks() {
    let world = World::new();
    world.probe("config.deny = 'no'", &bash("first"));
    follow(&world, |next| {
        assert_eq!(next()["subject"], "first");
        fill(&world);
        world.run(&bash("second"));
        world.probe("background = true\nconfig.fail = 'broken'", &bash("third")).assert_pass();
        assert_eq!(next()["subject"], "second");
        let late = next();
        assert_eq!(
            [&late["reason"], &late["background"], &late["blocks"]],
            [&json!("broken"), &json!(true), &json!(false)]
        );
    });
}

#[test]
fn policy_copies_the_log_to_syslog() {
    let world = World::new();
    world.manage("policy.syslog = true").configure(&probe("probe", "config.deny = 'no'"));
    // It is mounted over `/dev` in the call's own namespace, so this machine's syslog is out of reach.
    let dev = tempfile::tempdir().unwrap();
    let mount = r#"for name in null random urandom; do
        touch "$0/$name" && mount --bind "/dev/$name" "$0/$name" || exit; done; mount --rbind "$0" /dev && exec "$@""#;
    let call = || {
        let mut command = world.command("sh");
        feed(command.args(["-c", mount]).arg(dev.path()).args([HOOKCELL, "run"]), &world.payload(&bash("ls")))
    };
    call().assert_blocked("[probe] no");

    let syslog = UnixDatagram::bind(dev.path().join("log")).unwrap();
    syslog.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    call().assert_blocked("[probe] no");
    let mut message = [0; 8 << 10];
    let length = syslog.recv(&mut message).unwrap();
    let (header, line) = str::from_utf8(&message[..length]).unwrap().split_once(": ").unwrap();
    assert!(header.starts_with("<85>hookcell["), "{header}");
    assert_eq!(Some(line), world.read(LOG).lines().last());
}
