use std::os::unix::fs::symlink;
use std::process::Command;

use crate::harness::capabilities::{eventually, path_with};
use crate::harness::{World, assert_contains, events};

#[test]
fn a_value_is_one_argument_and_no_shell_reads_it() {
    let world = World::new();
    let grant = "grant.exec.show = ['printf', '<%s>', '{text}']";
    let text = "a b; touch made $(touch made) *";
    let results = world.calls(grant, &[], [&["exec", "show", "text", text], &["command", "printf", "<%s>", text]]);
    assert_eq!(results, [format!("ok 0 <{text}>"), format!("ok 0 <{text}>")]);
    assert!(!world.path("made").exists());
}

#[test]
fn a_placeholder_cannot_become_an_option() {
    let world = World::new();
    let fill = |word: &str, value| {
        let [result] =
            world.calls(&format!("grant.exec.e = ['printf', '%s', '{word}']"), &[], [&["exec", "e", "x", value]]);
        result
    };
    let refused =
        [("{x}", "-f"), ("{x}", "@list"), ("{x}", "+w"), ("-{x}", "f"), ("{x}-f", ""), ("--no-{x}", "verify")];
    for (word, value) in refused {
        assert_contains(&fill(word, value), "cannot become an option");
    }
    assert_eq!([fill("-{x}", "5"), fill("--name={x}", "-f")], ["ok 0 -5", "ok 0 --name=-f"]);
}

#[test]
fn a_path_must_be_readable_under_the_grant() {
    let world = World::new();
    for name in ["-n", ".env", "~/outside"] {
        world.write(name, "text");
    }
    symlink(world.path("~/outside"), world.path("link")).unwrap();
    let cat = |path| ["exec", "cat", "path", path];
    let [dash, refused @ ..] = world.calls(
        "grant.read = ['.']\ngrant.exec.cat = ['cat', '{path}']",
        &[],
        [&cat("-n"), &cat(".env"), &cat("../outside"), &cat("link"), &cat("."), &cat("missing")],
    );
    assert_eq!(dash, "ok 0 text");
    assert!(refused.iter().all(|result| result.starts_with("error")), "{refused:?}");
}

#[test]
fn a_program_starts_in_the_project_with_a_clean_environment() {
    let world = World::new();
    let [variables, folder] = world.calls(
        "grant.env = ['GRANTED']\ngrant.exec = { env = ['env'], pwd = ['pwd'] }",
        &[("GRANTED", "1"), ("ANTHROPIC_API_KEY", "private")],
        [&["exec", "env"], &["exec", "pwd"]],
    );
    let mut names: Vec<_> = variables["ok 0 ".len()..].split('⏎').filter_map(|line| line.split('=').next()).collect();
    names.sort();
    assert_eq!(names, ["GRANTED", "HOME", "LANG", "PATH", "TMPDIR"]);
    assert_eq!(folder, world.expand("ok 0 $PROJECT"));
}

#[test]
fn the_project_cannot_shadow_a_program() {
    let world = World::new();
    let shadow = world.program("bin/uname", "echo shadow");
    world.program("uname", "echo shadow");
    world.write("~/links/.keep", "");
    symlink(&shadow, world.path("~/links/uname")).unwrap();
    let grants = "grant.env = ['PATH']\n[hooks.caller.grant.exec]\ndirect = ['uname']\nnested = ['/bin/sh', '-c', 'uname']\nchosen = ['./bin/uname']";

    let path = path_with(&[&world.path("bin"), ".".as_ref(), "".as_ref(), &world.path("~/links")]);
    let [direct, chosen] = world.calls(grants, &[("PATH", &path)], [&["exec", "direct"], &["exec", "chosen"]]);
    assert!(direct.starts_with("ok 0") && !direct.contains("shadow"), "{direct}");
    assert_eq!(chosen, "ok 0 shadow");

    // An empty PATH would mean the working folder.
    let [nested] = world.calls(grants, &[("PATH", &world.expand("$PROJECT/bin"))], [&["exec", "nested"]]);
    assert_eq!(nested, direct);
}

#[test]
fn each_way_to_end_is_told_apart() {
    let grants = "[hooks.caller.grant.exec]\nfails = ['sh', '-c', 'echo why >&2; exit 3']\ndies = ['sh', '-c', 'kill -9 $$']\nabsent = ['no-such-program']\nfloods = ['yes']";
    let [fails, dies, absent, floods] = World::new().calls(
        grants,
        &[],
        [&["exec", "fails"], &["exec", "dies"], &["exec", "absent"], &["exec", "floods"]],
    );
    assert_eq!([fails, dies], ["ok 3 why", "ok 137"]);
    assert_contains(&absent, "`no-such-program` is not installed");
    assert_contains(&floods, "limits.output");
}

#[test]
fn a_large_input_blocks_no_program_whether_it_reads_or_not() {
    let grants = "grant.exec = { cat = ['cat'], true = ['true'] }";
    let results = World::new().calls(grants, &[], [&["pipe", "cat", "2000000"], &["pipe", "true", "2000000"]]);
    assert_eq!(results, ["ok 2000000", "ok 0"]);
}

#[test]
fn what_a_program_forks_ends_with_it() {
    let world = World::new();
    let grant = "grant.write = ['.']\ngrant.exec.forks = ['sh', '-c', 'sleep 100 & echo $! > child']";
    assert_eq!(world.calls(grant, &[], [&["exec", "forks"]]), ["ok 0"]);
    assert_ends(&world.read("child"));
}

#[test]
fn a_program_that_forks_and_never_ends_is_killed_whole_at_the_deadline() {
    let world = World::new();
    let script = r#"trap "" TERM; sleep 100 & echo $! > child; echo $$ > parent; wait"#;
    world.configure_calls(
        &format!("limits.time = '2s'\ngrant.write = ['.']\ngrant.exec.hangs = ['sh', '-c', '{script}']"),
        &[&["exec", "hangs"]],
    );
    world.run(&events::bash("ls")).assert_blocked("ran out of time");
    assert_ends(&world.read("parent"));
    assert_ends(&world.read("child"));
}

#[test]
#[cfg(target_os = "linux")]
fn at_the_deadline_a_session_of_its_own_saves_only_an_earlier_unconfined_programs_daemon() {
    let world = World::new();
    world.program("daemon", "echo $$ > $1; while [ -e daemon ]; do sleep 0.1; done");
    world.program("starts", "setsid ./daemon kept >/dev/null 2>&1 & until [ -s kept ]; do sleep 0.01; done");
    world.program("hangs", "(setsid ./daemon orphan &); setsid sh -c 'setsid ./daemon deep & wait' & wait");
    let lines =
        "limits.time = '3s'\ngrant.unconfined = true\ngrant.exec = { starts = ['./starts'], hangs = ['./hangs'] }";
    world.configure_calls(lines, &[&["exec", "starts"], &["exec", "hangs"]]);
    world.run(&events::bash("ls")).assert_blocked("ran out of time");
    assert_eq!(["kept", "orphan", "deep"].map(|name| has_ended(&world.read(name))), [false, true, true]);
}

#[test]
fn explain_only_lists_what_would_run() {
    let world = World::new();
    world.configure_calls("grant.write = ['.']\ngrant.exec.touch = ['touch', 'made']", &[&["exec", "touch"]]);
    assert_contains(&world.hookcell(&["explain", "--bash", "ls"]).stdout, "run `touch made`");
    assert!(!world.path("made").exists());
    world.hookcell(&["explain", "--live", "--bash", "ls"]).assert_success();
    assert!(world.path("made").exists());
}

#[track_caller]
fn assert_ends(pid: &str) {
    eventually(|| has_ended(pid).then_some(()));
}

/// One that nobody has reaped has ended too.
fn has_ended(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    matches!(state.trim_ascii(), [] | [b'Z', ..])
}
