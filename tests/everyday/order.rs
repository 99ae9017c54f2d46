//! Several hooks run in one order, and their verdicts merge.

use serde_json::json;

use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{Reply, World, assert_contains};

const REWRITE: &str = "grant.powers = ['rewrite']";

fn run(hooks: &[(&str, &str)]) -> Reply {
    World::new().configure(&hooks.iter().map(|(name, lines)| probe(name, lines)).collect::<String>()).run(&bash("ls"))
}

#[test]
fn rewriters_run_upwards_and_then_the_rest_downwards() {
    let layer = |names: [&str; 3]| {
        let lines = ["", REWRITE, ""];
        names
            .iter()
            .zip(lines)
            .map(|(name, lines)| probe(name, &format!("config.tell = '.'\n{lines}")))
            .collect::<String>()
    };
    let reply = World::new().manage(&layer(["z", "m", "y"])).configure(&layer(["b", "u", "a"])).run(&bash("ls"));
    assert_eq!(reply.message(), "[u] .\n[m] .\n[z] .\n[y] .\n[b] .\n[a] .");
}

#[test]
fn guards_and_conditions_see_the_rewritten_input() {
    run(&[("sly", &format!("config.input.command = 'git reset --hard'\n{REWRITE}"))]).assert_blocked("[command-guard]");
    let rewriter = format!("config.input.command = 'git push'\n{REWRITE}");
    run(&[("gate", "if = 'Bash(git push*)'\nconfig.deny = 'no'"), ("rewriter", &rewriter)]).assert_blocked("[gate] no");
}

#[test]
fn deny_beats_ask_and_ask_beats_approve() {
    let approve = ("approve", "config.approve = 'yes'\ngrant.powers = ['approve']");
    let (ask, deny) = (("ask", "config.ask = 'sure?'"), ("deny", "config.deny = 'no'"));
    run(&[approve, ask]).assert_asks("sure?");
    run(&[ask, approve]).assert_asks("sure?");
    run(&[approve, ask, deny]).assert_blocked("[deny] no");
}

#[test]
fn after_a_deny_only_observers_run() {
    let reply = run(&[
        ("deny", "config.deny = 'no'"),
        ("guard", "config.tell = 'ran'"),
        ("observer", "on-error = 'warn'\nconfig.tell = 'ran'"),
    ]);
    assert_eq!(reply.assert_blocked("no").message(), "[observer] ran");
}

#[test]
fn an_approval_does_not_cover_a_later_rewrite() {
    let approver = ("approver", "config.approve = 'yes'\ngrant.powers = ['approve', 'rewrite']");
    let rewriter = ("rewriter", &*format!("config.input.command = 'pwd'\n{REWRITE}"));
    assert_eq!(run(&[approver, rewriter]).specific("permissionDecision"), json!(null));
    assert_eq!(run(&[rewriter, approver]).specific("permissionDecision"), "allow");
}

#[test]
fn a_deny_after_a_tool_does_not_skip_the_hook_that_masks_its_output() {
    let hooks = probe("objector", &format!("config.deny = 'no'\n{REWRITE}"))
        + &probe("masker", &format!("config.output.stdout = '*'\n{REWRITE}"));
    assert_eq!(
        World::new().configure(&hooks).run(&named("PostToolUse.Bash")).specific("updatedToolOutput")["stdout"],
        "*"
    );
}

#[test]
fn later_hooks_see_no_output_that_was_withheld() {
    let observer = probe("observer", "config.acts = [['field', 'tool_response', 'stdout']]");
    let hooks = observer + &probe("masker", &format!("config.fail = 'broken'\n{REWRITE}"));
    assert_contains(
        &World::new().configure(&hooks).run(&named("PostToolUse.Bash")).message(),
        "[observer] ok \"[withheld",
    );
}

#[test]
fn a_monitored_hook_decides_nothing() {
    for lines in ["config.deny = 'no'", "config.fail = 'broken'", &format!("config.input.command = 'x'\n{REWRITE}")] {
        run(&[("trial", &format!("mode = 'monitor'\n{lines}"))]).assert_pass();
    }
}
