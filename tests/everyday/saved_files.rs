//! A file as people save or paste it gives the same result as a clean one, or a message that names the cause.

use crate::harness::events::bash;
use crate::harness::manifests::blocker_with;
use crate::harness::{World, assert_contains};

fn from_notepad(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let world = World::new();
    let manifest = "name = '关卡'\nversion = '1'\nmatcher = 'Bash'\nlimits = { time = '2 s', memory = '64mb' }\n";
    world.write("gate.wasm", blocker_with(&from_notepad(manifest)));
    world.hookcell(&["add", "./gate.wasm", "--yes"]).assert_success();
    assert_contains(&world.read("~/.config/hookcell/hookcell.toml"), "64MB");

    world.write("event.json", from_notepad(&format!("{:#}\n", bash("ls"))));
    assert_contains(&world.hookcell(&["explain", "event.json"]).stdout, "[关卡]");

    // A carriage return after the backslash would end the command there.
    let case = "[[case]]\nname = 'a'\nbash = '''\nrm -rf \\\n ~'''\nexpect.verdict = 'deny'\n";
    world.write("cases.toml", from_notepad(case));
    world.hookcell(&["test", "cases.toml", "--plugin", "builtin:command-guard"]).assert_success();
}

#[test]
fn what_only_looks_right_is_named() {
    let world = World::new();
    for (line, cause) in [
        ("mode\u{a0}= 'off'", r"the line has '\u{a0}'"),
        ("mode = “off”", "the line has '“'"),
        ("matcher = 'bash'", "write `Bash`"),
    ] {
        world.configure(&format!("[hooks.secret-guard]\n{line}\n"));
        world.run(&bash("ls")).assert_blocked("line 2").assert_blocked(cause);
        world.hookcell(&["add", "builtin:notify", "--yes"]).assert_error(cause);
    }
    let utf_16: Vec<_> = "\u{feff}[hooks]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write("~/.config/hookcell/hookcell.toml", utf_16);
    world.run(&bash("ls")).assert_blocked("is not UTF-8");
}
