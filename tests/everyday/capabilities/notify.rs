//! Scripts stand in for the desktop's programs here. The real `notify-send` is in the full tests.

#![cfg(target_os = "linux")]

use crate::harness::{World, assert_contains};

/// With nothing on PATH but the world's own programs.
fn notify<const N: usize>(world: &World, calls: [&[&str]; N]) -> [String; N] {
    world.calls("grant.notify = true", &[("PATH", &world.expand("$HOME/bin"))], calls)
}

#[test]
fn under_wsl_the_text_is_never_part_of_the_script() {
    let world = World::new();
    world
        .program("~/bin/powershell.exe", r#"echo "$*" > script; echo "$WSLENV|$HOOKCELL_TITLE|$HOOKCELL_BODY" > text"#);
    assert_eq!(notify(&world, [&["notify", "two\nlines", "'; $(odd) \u{1b}[31m"]]), ["ok"]);
    assert_eq!(world.read("text"), "HOOKCELL_TITLE:HOOKCELL_BODY|[caller] two lines|'; $(odd) \n");
    assert!(!world.read("script").contains("odd"));
}

#[test]
fn a_call_may_show_three() {
    let world = World::new();
    world.program("~/bin/notify-send", "echo shown >> count");
    let grants = "grant = { notify = true, write = ['.'] }";
    assert_contains(
        &world.calls(grants, &[("PATH", &world.expand("$HOME/bin"))], [&["notify", "a", "b"]; 4])[3],
        "a call may show 3",
    );
    assert_eq!(world.read("count").lines().count(), 3);
}

#[test]
fn a_missing_or_failing_notifier_is_named() {
    let world = World::new();
    world.program("~/bin/other", "");
    assert_contains(&notify(&world, [&["notify", "a", "b"]])[0], "install `notify-send`");
    world.program("~/bin/notify-send", "echo no desktop >&2; exit 1");
    assert_contains(&notify(&world, [&["notify", "a", "b"]])[0], "notify-send failed: no desktop");
}
