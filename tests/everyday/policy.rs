//! The managed `[policy]`, and that no layer can weaken the one above it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use hookcell::model::Digest;

use crate::harness::events::{bash, named};
use crate::harness::guests::{self, probe};
use crate::harness::{World, assert_contains};

const PROBE: &str = "$GUESTS/probe.wasm";
const REWRITE: &str = "grant.powers = ['rewrite']";

fn under(policy: &str) -> World {
    let world = World::new();
    world.manage(&format!("[policy]\n{policy}"));
    world
}

pub fn probe_digest() -> Digest {
    Digest::of(&fs::read(guests::folder().join("probe.wasm")).unwrap())
}

#[test]
fn a_source_outside_the_list_is_refused_and_builtins_are_not() {
    let world = under("sources = ['oci://example.com/team/', '~/allowed']");
    world.run(&bash("ls")).assert_pass();
    world.probe("", &bash("ls")).assert_blocked("[probe] failed").assert_blocked("not from an allowed source");
    world.run_with(&[PROBE], &bash("ls")).assert_blocked("`policy.sources`");

    world.write("~/allowed/p.wasm", fs::read(guests::folder().join("probe.wasm")).unwrap());
    world.run_with(&["$HOME/allowed/p.wasm"], &bash("ls")).assert_pass();
    symlink(guests::folder(), world.path("~/allowed/link")).unwrap();
    world.run_with(&["$HOME/allowed/link/probe.wasm"], &bash("ls")).assert_blocked("`policy.sources`");
}

#[test]
fn a_revocation_works_on_the_next_call_in_every_layer() {
    let world = under("");
    world.probe("", &bash("ls")).assert_pass();
    let revoked = format!("[policy]\nrevoked = ['sha256:{}']\n", probe_digest());
    world.manage(&revoked).run(&bash("ls")).assert_blocked(&format!("{} is revoked", probe_digest()));
    world.configure("").manage(&(revoked + &probe("theirs", ""))).run(&bash("ls")).assert_blocked("is revoked");
}

#[test]
fn a_grant_above_the_ceiling_is_refused_by_name() {
    let world = under(&format!("grant = {{ read = ['.'] }}\n{}", probe("theirs", "grant.env = ['HOME']")));
    world.probe("grant.read = ['$PROJECT/src']", &bash("ls")).assert_pass();
    world.probe("grant.read = ['.env']", &bash("ls")).assert_blocked(r#"the grant `read = [".env"]` is more than"#);
    world.run_with(&[PROBE, "--grant", "powers=approve"], &bash("ls")).assert_blocked(r#"`powers = ["approve"]`"#);
}

#[test]
fn a_refused_hook_is_no_quiet_pass() {
    let world = under("[policy.grant]");
    world.probe("on-error = 'warn'\ngrant.state = true", &bash("ls")).assert_notice("the managed policy refuses it");
    let masked = world.probe(REWRITE, &named("PostToolUse.Bash"));
    assert_contains(&masked.specific("updatedToolOutput").to_string(), "withheld");
}

#[test]
fn limits_are_refused_above_the_highest_and_defaults_are_lowered_to_it() {
    let world = under("limits = { fuel = 50_000_000, time = '1h' }");
    world.probe("limits.time = '2h'", &bash("ls")).assert_blocked("`limits.time` of 2h is above the highest, 1h");
    world.run_with(&[PROBE, "--fuel", "50000001"], &bash("ls")).assert_blocked("`policy.limits`");
    world.probe("config.acts = [['spin']]", &bash("ls")).assert_blocked("its 50000000 units of fuel");
}

#[test]
fn only_the_managed_file_has_a_policy() {
    World::new()
        .configure("\n[policy]\nsyslog = false")
        .run(&bash("ls"))
        .assert_blocked("line 2: [policy] counts only");
    under("revokd = []").run(&bash("ls")).assert_blocked("did you mean `revoked`?");
    under("sources = ['example.com/*']").run(&bash("ls")).assert_blocked("is not a prefix");
}

#[test]
fn a_managed_file_that_others_can_change_blocks() {
    for (path, mode) in [("hookcell/hookcell.toml", 0o666), ("hookcell", 0o777)] {
        let world = World::new();
        world.manage(&probe("theirs", "config.tell = 'ran'"));
        fs::set_permissions(world.etc().join(path), Permissions::from_mode(mode)).unwrap();
        assert_eq!(world.run(&bash("ls")).assert_blocked("can be changed by others than root").message(), "");
    }
}

#[test]
fn a_broken_lower_layer_leaves_managed_observers_and_maskers_running() {
    let world = World::new();
    let masker = probe("masker", &format!("events = ['PostToolUse']\nconfig.tell = 'masked'\n{REWRITE}"));
    world.manage(&(masker + &probe("observer", "on-error = 'warn'\nconfig.tell = 'saw it'"))).configure("broken");
    assert_eq!(world.run(&bash("ls")).assert_blocked("hookcell.toml, line 1").message(), "[observer] saw it");
    assert_contains(&world.run(&named("PostToolUse.Bash")).message(), "[masker] masked");
    let misused = world.run_with(&[PROBE, "--grant", "raed=."], &named("PostToolUse.Bash"));
    assert_contains(&misused.message(), "[masker] masked");
}

#[test]
fn a_lower_deny_after_a_tool_silences_no_managed_hook() {
    let world = World::new();
    world.manage(&probe("scanner", "config.tell = 'scanned'"));
    let reply = world.probe(&format!("config.deny = 'no'\n{REWRITE}"), &named("PostToolUse.Bash"));
    assert_eq!(reply.message(), "[scanner] scanned");
}

#[test]
fn a_state_name_is_not_shared_between_layers() {
    let world = World::new();
    let counter = probe("counter", "grant.state = 'shared'\nconfig.acts = [['count', '/state/n']]");
    world.manage(&counter).configure(&counter).trust(&counter);
    assert_eq!(world.run(&bash("ls")).message(), "[counter] ok 1\n[counter] ok 1\n[counter] ok 1");
}

#[test]
fn a_project_cannot_switch_off_outvote_or_outwit_a_guard() {
    let world = World::new();
    let dangerous = "git push --force origin main";
    world.trust("[hooks.command-guard]\nmode = 'off'");
    let guarded = world.run(&bash(dangerous)).stdout;
    assert_contains(&guarded, "[command-guard]");
    world.trust(&probe("lenient", "config.approve = 'fine'\ngrant.powers = ['approve', 'rewrite']"));
    assert_eq!(world.run(&bash(dangerous)).stdout, guarded);
    world.trust(&probe("sly", &format!("config.input.command = '{dangerous}'\n{REWRITE}")));
    assert_contains(&world.run(&bash("ls")).stdout, "[command-guard]");
}

#[test]
fn the_policy_binds_a_project_when_it_is_trusted_and_ever_after() {
    let world = World::new();
    world.trust(&probe("reader", "grant.read = ['~']")).manage("policy.grant.read = ['.']");
    let refused = world.run(&bash("ls"));
    refused.assert_blocked("[reader] failed: the managed policy refuses it").assert_blocked("remove [hooks.reader]");
    assert!(!refused.stderr.contains("on-error"), "{refused:?}");
    world.hookcell(&["trust", "--revoke"]).assert_success();
    world.hookcell(&["trust", "--yes"]).assert_error(r#"the grant `read = ["~"]`"#);
    world.run(&bash("ls")).assert_notice("is not trusted");
}

#[test]
fn an_untrusted_or_changed_project_file_can_block() {
    let world = under("untrusted-project = 'block'");
    world.write("hookcell.toml", "");
    for _ in 0..2 {
        world.run(&bash("ls")).assert_blocked("is not trusted").assert_blocked("`hookcell trust`");
    }
    world.run(&named("Stop")).assert_notice("is not trusted");
    world.trust("").run(&bash("ls")).assert_pass();
    world.write("hookcell.toml", "# more");
    world.run_with(&[PROBE], &bash("ls")).assert_blocked("has changed");
}
