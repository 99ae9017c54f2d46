//! What the bundled plugins and unchanged scripts cost, beside other ways to do the same.

use serde_json::{Value, json};

use crate::harness::servers::HttpServer;
use crate::harness::{events, tools};
use crate::measure::{Row, table};
use crate::{Bench, GUARDS_OFF, PYTHON, source_text, write_of};

const EVERYDAY_COMMAND: &str = r#"cd "$(git rev-parse --show-toplevel)" && for f in src/*.rs; do grep -n TODO "$f" | head -5; done; cargo test 2>&1 | tail"#;

pub fn guards(bench: &mut Bench) {
    let peer = tools::npm("cc-safety-net@2.4.5").join(".bin/cc-safety-net");
    let world = bench.world();
    let long = events::bash(EVERYDAY_COMMAND);
    for (title, event) in [("`echo hi`", &events::named("PreToolUse.Bash")), ("A line of six commands", &long)] {
        let mut command = world.command(&peer);
        command.args(["hook", "--coding-cli"]);
        let theirs = Row::new("cc-safety-net 2.4.5", command, &world.payload(event));
        table(title, vec![world.row("Both default guards", event), theirs]);
    }

    let heredoc = events::bash(&format!("cat > table.rs <<'END'\n{}\nEND", source_text(1_000_000)));
    let script = |lines| {
        events::bash(&(0..lines).map(|n| format!("cp \"src/$n{n}.c\" build/ && echo {n} >> log\n")).collect::<String>())
    };
    let rows = vec![
        world.row("A 200-line script", &script(200)),
        world.row("A 2,000-line script", &script(2000)),
        world.row("A 1 MB heredoc", &heredoc),
    ];
    table("Both default guards on", rows);
}

/// Each event carries `bytes` of text, where its plugin is most likely to look.
pub fn bundled(bench: &mut Bench, size: &str, bytes: usize) {
    let text = source_text(bytes);
    let event = |name, fields| events::with(events::named(name), fields);
    let before = write_of(bytes);
    let after = event("PostToolUse.Bash", json!({ "tool_response": { "stdout": text, "stderr": "" } }));
    let server = HttpServer::saying("");
    let script = json!({ "tool_input": { "file_path": "/home/dev/project/notes.sh", "content": text } });
    let forward = format!(
        "[hooks.forward]\nplugin = 'builtin:forward'\nconfig.url = {0:?}\ngrant.http = [{0:?}]\n",
        server.url("/")
    );
    let mut rows = vec![bench.floor(&before)];
    let mut add = |name: &str, lines: &str, aside: &str, event: Value| {
        let world = bench.world().configure(GUARDS_OFF).add_builtin(name, lines);
        world.write("notes.sh", "#!/bin/sh\necho hello\n");
        // Stand-ins that do nothing, so that only hookcell's share is timed.
        let programs = ["git", "shellcheck", "notify-send"].map(|name| world.program(&format!("~/bin/{name}"), ""));
        let mut command = world.hookcell_command(&["run"]);
        command.env("PATH", programs[0].parent().unwrap()).env("USER_ROLE", "admin");
        rows.push(Row::new(&format!("`{name}`{aside}"), command, &world.payload(&event)));
    };
    add("audit-log", "", "", before.clone());
    add("backup", "", ", nothing to copy", events::bash(&format!("git commit -F - <<'END'\n{text}\nEND")));
    add("prompt-guard", "", "", event("UserPromptSubmit", json!({ "prompt": text })));
    add("rate-limit", "config = { calls = 100, window = '1s' }", "", before.clone());
    add("redact", "", "", after.clone());
    add("role-gate", "", "", before.clone());
    add("tool-timing", "", "", after.clone());
    add("lint", "", ", which runs a program", event("PostToolUse.Write", script));
    add("notify", "", ", which runs a program", event("Stop", json!({ "last_assistant_message": text })));
    add("session-context", "", ", which runs a program", event("SessionStart", json!({ "session_title": text })));
    rows.push(bench.configured("`forward`, to loopback", &(forward + GUARDS_OFF), &before));
    table(&format!("A bundled plugin, on {size}"), rows);
}

pub fn scripts(bench: &mut Bench) {
    let small = events::named("PreToolUse.Bash");
    let large = events::bash(&format!("cat > table.rs <<'END'\n{}\nEND", source_text(100_000)));
    for (name, interpreter) in [("guard.py", PYTHON), ("guard.js", "node")] {
        let world = bench.world();
        let wasm = world.native_hook(interpreter, name).wasm;
        world.configure(&format!("[hooks.script]\nplugin = {wasm:?}\n{GUARDS_OFF}"));
        for (size, event) in [("a small event", &small), ("100 KB", &large)] {
            let mut native = world.command(interpreter);
            native.arg(world.path("hooks").join(name));
            let rows = vec![world.row("In hookcell", event), Row::new("Native", native, &world.payload(event))];
            table(&format!("`{name}`, {size}"), rows);
        }
    }
}
