//! `add`, `remove`, `list` and `inspect`, with builtins and local files.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

use hookcell::model::Digest;
use serde_json::json;

use crate::harness::events::{bash, named};
use crate::harness::manifests::{blocker_with, probe_with};
use crate::harness::{Reply, World, assert_contains, concurrently, feed};

pub const CONFIG: &str = "~/.config/hookcell/hookcell.toml";
pub const GATE: &str = "name = 'gate'\nversion = '1.0'\nevents = ['PreToolUse']\nmatcher = 'Bash'\n";

pub fn with_gate() -> World {
    let world = World::new();
    world.write("gate.wasm", blocker_with(GATE));
    world
}

#[test]
fn what_was_approved_is_written_and_runs_whatever_becomes_of_the_file() {
    let world = World::new();
    let wasm = probe_with(&format!("{GATE}grant.powers = ['context']\nlimits.time = '3s'"));
    world.write("gate.wasm", &wasm);
    let flags = ["--config", "context=psst", "--grant", "powers=halt", "--grant", "exec.st=git status"];
    let added = world.hookcell(&[&["add", "gate.wasm", "--yes"], &flags[..]].concat());
    assert_contains(&added.assert_success().stdout, "give text to the model");
    let expected = format!(
        r#"[hooks.gate]
plugin = "~/project/gate.wasm"
sha256 = "{}"
events = ["PreToolUse"]
matcher = "Bash"
limits = {{ time = "3s" }}

[hooks.gate.grant]
powers = ["context", "halt"]
exec.st = ["git", "status"]

[hooks.gate.config]
context = "psst"
"#,
        Digest::of(&wasm)
    );
    assert_eq!(world.read(CONFIG), expected);
    world.write("gate.wasm", "something else");
    assert_eq!(world.run(&bash("ls")).specific("additionalContext"), "psst");
    world.run(&named("Stop")).assert_pass();
}

#[test]
fn piped_input_is_no_yes() {
    let world = with_gate();
    feed(&mut world.hookcell_command(&["add", "gate.wasm"]), b"y\n").assert_error("agree with --yes");
    assert!(!world.path(CONFIG).exists() && !world.path("~/.local/share/hookcell/plugins").exists());
}

#[test]
fn on_a_terminal_only_a_yes_is_a_yes() {
    let world = with_gate();
    for (typed, is_added) in [("\n", false), ("no\n", false), ("\x04", false), ("Y\n", true)] {
        let (mut keyboard, terminal) = terminal();
        keyboard.write_all(typed.as_bytes()).unwrap();
        let reply = Reply::from(world.hookcell_command(&["add", "gate.wasm"]).stdin(terminal).output().unwrap());
        assert_contains(&reply.stderr, "Add `gate` to the user hooks? [y/N]");
        assert_eq!((reply.code == 0, world.path(CONFIG).exists()), (is_added, is_added), "{reply:?}");
    }
}

fn terminal() -> (File, File) {
    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: `openpty` takes null for the rest, and the two descriptors that it opens have no other owner.
    unsafe {
        assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    }
}

#[test]
fn adding_and_removing_leaves_a_file_as_it_was_saved() {
    let world = with_gate();
    let guard = "# Ours\n[hooks.command-guard] # tuned\nreason = 'Ask.'   # why\n";
    for config in [guard.into(), format!("{guard}\n# The end\n"), "# Nothing yet\n".into(), String::new()] {
        for saved in [config.clone(), format!("\u{feff}{}", config.replace('\n', "\r\n"))] {
            world.configure(&saved).hookcell(&["add", "gate.wasm", "-y", "--grant", "state"]).assert_success();
            let added = world.read(CONFIG);
            assert!(added.starts_with(&saved), "{added:?}");
            assert!(!saved.contains('\r') || !added.replace("\r\n", "").contains('\n'), "{added:?}");
            world.run(&bash("ls")).assert_blocked("[gate]");
            world.hookcell(&["remove", "gate"]).assert_success();
            assert_eq!(world.read(CONFIG), saved);
        }
    }
}

#[test]
fn removing_keeps_the_comments_of_others() {
    let world = World::new();
    let hook = |name: &str| format!("# About {name}\n[hooks.{name}]\nplugin = 'x.wasm'\n");
    world.configure(&format!("# Top\n\n{}\n# Part two\n\n{}\n{}", hook("a"), hook("b"), hook("c")));
    for name in ["b", "a"] {
        world.hookcell(&["remove", name]).assert_success();
    }
    assert_eq!(world.read(CONFIG), format!("# Top\n\n# Part two\n\n{}", hook("c")));
}

#[test]
fn hooks_written_inline_or_dotted_can_be_edited() {
    let world = with_gate();
    for config in ["hooks = { command-guard = { mode = 'monitor' } }", "hooks.command-guard.mode = 'monitor'"] {
        world.configure(config).hookcell(&["add", "gate.wasm", "-y", "--grant", "exec.a=ls"]).assert_success();
        world.run(&bash("ls")).assert_blocked("[gate]");
        world.hookcell(&["remove", "gate"]).assert_success();
        world.run(&bash("git reset --hard")).assert_pass();
    }
}

#[test]
fn a_default_guard_is_turned_off_and_on() {
    let world = World::new();
    world.hookcell(&["remove", "command-guard"]).assert_success();
    assert_eq!(world.read(CONFIG), "[hooks.command-guard]\nmode = \"off\"\n");
    world.run(&bash("git reset --hard")).assert_pass();
    world.hookcell(&["add", "builtin:command-guard", "--yes"]).assert_success();
    world.run(&bash("git reset --hard")).assert_blocked("[command-guard]");
}

#[test]
fn what_cannot_be_added_changes_nothing() {
    let world = with_gate();
    world.hookcell(&["add", "gate.wasm", "--yes"]).assert_success();
    let before = world.read(CONFIG);
    assert_contains(&world.hookcell(&["add", "gate.wasm"]).assert_success().stdout, "Already added");
    world.write("text.wasm", "echo");
    world.write("empty.wasm", wat::parse_str("(component)").unwrap());
    world.write("poser.wasm", blocker_with("name = 'secret-guard'\nversion = '1'"));
    for (arguments, cause) in [
        (&["gate.wasm", "--grant", "state"][..], "has a hook `gate` already"),
        (&["text.wasm"], "not WebAssembly"),
        (&["empty.wasm"], "the hook `empty` cannot run"),
        (&["poser.wasm"], "the place of the default guard"),
        (&["missing.wasm"], "No such file"),
        (&["command-guard"], "did you mean builtin:command-guard?"),
        (&["gate.wasm", "--name", "a b"], "is not a name"),
        (&["gate.wasm", "--name", "b", "--grant", "raed=."], "did you mean `read`?"),
    ] {
        world.hookcell(&[&["add", "--yes"], arguments].concat()).assert_error(cause);
    }
    world.hookcell(&["remove", "gat"]).assert_error("did you mean `gate`?");
    assert_eq!(world.read(CONFIG), before);
    assert_eq!(fs::read_dir(world.path("~/.local/share/hookcell/plugins")).unwrap().count(), 1);
}

#[test]
fn a_broken_config_is_named_and_its_hook_can_still_be_removed() {
    let world = with_gate();
    world.configure("[hooks.bad]\nplugin = 'x.wasm'\nmod = 'off'\n");
    world.hookcell(&["add", "gate.wasm", "--yes"]).assert_error("line 3: unknown key `mod`");
    world.hookcell(&["remove", "bad"]).assert_success();
    world.run(&bash("ls")).assert_pass();
}

#[test]
fn concurrent_adds_lose_none() {
    let world = with_gate();
    concurrently(8, |n| _ = world.hookcell(&["add", "gate.wasm", "-y", "--name", &format!("h{n}")]).assert_success());
    assert_eq!(world.read(CONFIG).matches("[hooks.h").count(), 8);
}

#[test]
fn a_managed_hook_is_staged_for_every_user() {
    let world = with_gate();
    fs::create_dir(world.etc()).unwrap();
    let mut add = world.command("sh");
    add.args(["-c", "umask 077 && exec \"$0\" add gate.wasm --scope managed --yes", crate::harness::HOOKCELL]);
    feed(&mut add, b"").assert_success();
    let staged = format!("hookcell/plugins/{}.wasm", Digest::of(&blocker_with(GATE)));
    for path in ["hookcell", "hookcell/hookcell.toml", "hookcell/plugins", &staged] {
        let mode = std::os::unix::fs::MetadataExt::mode(&fs::metadata(world.etc().join(path)).unwrap());
        assert_eq!(mode & 0o066, 0o044, "{path}");
    }
    fs::remove_file(world.path("gate.wasm")).unwrap();
    world.run(&bash("ls")).assert_blocked("[gate]");
    world.hookcell(&["remove", "gate"]).assert_error("is a managed hook");
}

#[test]
fn list_shows_each_hook_and_why_one_cannot_run() {
    let world = World::new();
    world.configure("[hooks.gone]\nplugin = 'gone.wasm'\nmode = 'monitor'\ngrant.read = ['.']");
    let text = world.hookcell(&["list"]).stdout;
    assert_contains(&text, "builtin:command-guard");
    assert_contains(&text, "gone cannot run");
    let hooks = world.hookcell(&["list", "--json"]).json();
    let gone = hooks.as_array().unwrap().last().unwrap();
    assert_eq!((&gone["mode"], &gone["grant"]), (&json!("monitor"), &json!({ "read": ["."] })));
    assert_eq!(world.hookcell(&["inspect", "gone", "--json"]).json(), *gone);
    world.hookcell(&["inspect", "gon"]).assert_error("did you mean `gone`?");
    assert_contains(&world.hookcell(&["list", "--builtin"]).stdout, "builtin:secret-guard");
}

#[test]
fn inspect_calls_out_what_adds_up_to_more_than_it_seems() {
    let world = World::new();
    let cautions = |grant: &str| {
        world.write("p.wasm", blocker_with(&format!("{GATE}[grant]\n{grant}")));
        world.hookcell(&["inspect", "p.wasm", "--json"]).json()["cautions"].to_string()
    };
    assert_eq!(cautions("read = ['.', 'src']\nwrite = ['out']\nstate = true\nenv = ['USER_ROLE']"), "[]");
    for (grant, caution) in [
        ("http = ['https://example.com/']\nread = ['.']", "send out whatever it sees"),
        ("exec.a = ['ruff']\nnetwork = true", "send out whatever it sees"),
        ("socket.ui = 'ui.sock'", "send out whatever it sees"),
        ("http = [{ url = 'https://example.com/', headers.X = '${GH}' }]", "your variable GH"),
        ("exec.a = ['ruff']\nunconfined = true", "not sandboxed"),
        ("exec.a = ['ruff']\nwrite = ['out']\nunconfined = true", "It can write files that such a program loads"),
        ("exec.a = ['/usr/bin/python3.12', '{path}']", "runs other code"),
        ("exec.a = ['./lint']", "comes from the project"),
        ("read = ['.env']", "holds secrets"),
        ("read = ['~/.ssh']", "holds secrets"),
        ("write = ['src/../../x']", "outside the project"),
        ("env = ['ANTHROPIC_API_KEY']", "looks like a secret"),
        ("powers = ['approve']", "without your permission prompt"),
    ] {
        assert_contains(&cautions(grant), caution);
    }
    assert_eq!(cautions("exec.a = ['ruff']\nenv = ['RUFF_CACHE_DIR']"), "[]");
    assert_contains(&world.hookcell(&["inspect", "p.wasm"]).stdout, "RUFF_CACHE_DIR, and set it for its programs");
}

#[test]
fn a_manifest_cannot_act_on_the_terminal_or_forge_a_line() {
    let world = World::new();
    let manifest = r#"name = "p"
        version = "1\u001b[2J"
        description = "Nice\n  May      nothing\u001b[8m"
        grant.read = ["a\n  May      nothing\u001b[1A\u202e"]"#;
    world.write("p.wasm", blocker_with(manifest));
    let text = feed(world.hookcell_command(&["inspect", "p.wasm"]).env("CLICOLOR_FORCE", "1"), b"").stdout;
    assert!(["\x1b[2J", "\x1b[8m", "\x1b[1A", "\u{202e}", "\n  May"].iter().all(|it| !text.contains(it)), "{text}");
    assert_contains(&text, r"read a\n  May      nothing\u{1b}[1A\u{202e}");
}
