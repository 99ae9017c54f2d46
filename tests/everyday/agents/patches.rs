//! A patch is judged for each file that it touches.

use serde_json::{Value, json};

use super::*;

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

fn apply(body: &str) -> Value {
    call("codex", "apply_patch", json!({ "command": patch(body) }))
}

#[test]
fn each_change_is_the_call_that_claude_code_would_make() {
    let world = World::new();
    let body = "*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@ fn\n keep\n-old\n+new\n*** Delete File: d";
    let expected = json!([
        ["Write", { "file_path": "$PROJECT/a", "content": "1\n" }],
        ["Edit", { "file_path": "$PROJECT/c", "old_string": "keep\nold\n", "new_string": "keep\nnew\n" }],
        ["Write", { "file_path": "$PROJECT/b", "content": "" }],
        ["Bash", { "command": "mv $PROJECT/b $PROJECT/c" }],
        ["Write", { "file_path": "$PROJECT/d", "content": "" }],
        ["Bash", { "command": "rm $PROJECT/d" }],
    ]);
    assert_eq!(calls_seen(&world, &apply(body)), expected);
    assert_eq!(calls_seen(&world, &call("copilot", "Edit", patch(body).replace('\n', "\r\n").into())), expected);
}

#[test]
fn one_protected_file_blocks_the_whole_patch_however_it_arrives() {
    let world = World::new();
    assert_passed("codex", &world.run(&apply("*** Add File: a\n+1\n*** Delete File: b")));
    for change in [
        "*** Add File: .codex/hooks.json\n+{}",
        "*** Delete File: .codex/hooks.json",
        "*** Update File: b\n*** Move to: .codex/hooks.json\n@@\n+{}",
        "*** Update File: .codex/hooks.json\n*** Move to: b\n@@\n+{}",
    ] {
        let body = format!("*** Add File: a\n+1\n{change}");
        assert_denied("codex", &world.run(&apply(&body)), "hooks.json");
        let through_shell = format!("true; apply_patch <<'EOF'\n{}EOF", patch(&body));
        assert_denied("codex", &world.run(&shell("codex", &through_shell)), "hooks.json");
    }
    let inside = format!("cd .codex && apply_patch '{}'", patch("*** Add File: hooks.json\n+{}"));
    assert_denied("codex", &world.run(&shell("codex", &inside)), "hooks.json");
    let text = patch("*** Add File: .codex/hooks.json\n+{}");
    for command in [
        format!("cat <<'EOF' | apply_patch\n{text}EOF"),
        format!("apply_patch \"$(cat <<'EOF'\n{text}EOF\n)\""),
        format!("bash -lc \"apply_patch <<'EOF'\n{text}EOF\""),
    ] {
        assert_denied("codex", &world.run(&shell("codex", &command)), "hooks.json");
    }
}

#[test]
fn a_patch_that_cannot_be_read_is_blocked_and_a_mention_is_not() {
    let world = World::new();
    let harmless = patch("*** Add File: $NAME\n+1");
    for sent in [
        apply("*** Rename File: a"),
        apply("*** Add File: a\n+1\n*** End Patch\n*** Add File: b\n+1"),
        call("codex", "apply_patch", json!({ "command": "*** Begin Patch\n*** Add File: a\n+1" })),
        call("codex", "apply_patch", json!({})),
        shell("codex", "apply_patch < change.patch"),
        shell("codex", &format!("(cd /tmp); apply_patch <<'EOF'\n{harmless}EOF")),
        shell("codex", &format!("apply_patch <<EOF\n{harmless}EOF")),
        shell("codex", &format!("cd /tmp || apply_patch <<'EOF'\n{harmless}EOF")),
        shell("codex", &format!("if false; then cd /tmp; fi; apply_patch <<'EOF'\n{harmless}EOF")),
        shell("codex", &format!("apply_patch $'{harmless}'")),
        shell("codex", &format!("bash -c 'apply_patch <<EOF\n{harmless}EOF'")),
        shell("codex", "bash -c 'true; apply_patch < change.patch'"),
        shell("codex", &format!("cd $THERE && apply_patch <<'EOF'\n{harmless}EOF")),
    ] {
        assert_denied("codex", &world.run(&sent), "the patch cannot be judged");
    }
    assert_passed("codex", &world.run(&shell("codex", "grep -r apply_patch src")));
    assert_denied("codex", &world.run(&apply(&["*** Add File: a\n+1"; 5001].join("\n"))), "split it up");
}

#[test]
fn verdicts_merge_and_an_approval_must_cover_every_file() {
    let world = World::new();
    let sent = call("copilot", "Edit", patch("*** Add File: a.md\n+1\n*** Add File: b.rs\n+2").into());
    let approves = "config.approve = 'fine'\ngrant.powers = ['approve']";
    assert_eq!(printed(&world.probe(approves, &sent))["permissionDecision"], "allow");
    assert_passed("copilot", &world.probe(&format!("{approves}\nif = 'Edit(*.md)'"), &sent));
    let asks = json!({ "permissionDecision": "ask", "permissionDecisionReason": "[probe] Sure?" });
    assert_eq!(printed(&world.probe("config.ask = 'Sure?'", &sent)), asks);
    let rewrites = "config.input.file_path = '/b'\ngrant.powers = ['rewrite']";
    assert_denied("copilot", &world.probe(rewrites, &sent), "cannot take the new input");
}

#[test]
fn a_patch_is_one_call_to_the_rate_limit() {
    let world = World::new();
    world.add_builtin("rate-limit", "config = { calls = 1, window = '1h' }");
    let sent = apply("*** Add File: a\n+1\n*** Add File: b\n+2");
    assert_passed("codex", &world.run(&sent));
    assert_denied("codex", &world.run(&sent), "Write is limited");
}
