//! A project's hooks run only as last approved.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use hookcell::model::Digest;
use serde_json::json;

use crate::harness::events::{self, bash};
use crate::harness::guests::{self, probe};
use crate::harness::manifests::blocker_with;
use crate::harness::{Reply, World, assert_contains, feed, repository};

const GATE: &str = "[hooks.gate]\nplugin = './gate.wasm'\nconfig.deny = 'no'\n";

fn with_gate() -> World {
    let world = World::new();
    world.write("gate.wasm", fs::read(guests::folder().join("probe.wasm")).unwrap());
    world.write("hookcell.toml", GATE);
    world
}

fn trusted() -> World {
    let world = with_gate();
    world.trust(GATE);
    world
}

fn run_in(world: &World, folder: &Path) -> Reply {
    feed(world.hookcell_command(&["run"]).env("CLAUDE_PROJECT_DIR", folder), &world.payload(&bash("ls")))
}

fn hookcell_in(world: &World, folder: &Path, arguments: &[&str]) -> Reply {
    feed(world.hookcell_command(arguments).current_dir(folder), b"")
}

fn record(world: &World) -> PathBuf {
    let name = Digest::of(world.project.to_str().unwrap().as_bytes());
    world.path(&format!("~/.local/share/hookcell/trust/{name}.json"))
}

/// A linked worktree as git lays it out, which holds the project's file and not its plugin.
fn worktree(world: &World, name: &str) -> PathBuf {
    world.write(&format!("~/{name}/.git"), world.expand(&format!("gitdir: $PROJECT/.git/worktrees/{name}\n")));
    world.write(&format!(".git/worktrees/{name}/gitdir"), world.expand(&format!("$HOME/{name}/.git\n")));
    world.write(&format!("~/{name}/hookcell.toml"), GATE).parent().unwrap().into()
}

#[test]
fn an_untrusted_file_is_announced_once_a_session_and_never_parsed() {
    let world = with_gate();
    world.write("hookcell.toml", b"not TOML, \xff nor UTF-8");
    world.run(&events::named("SessionStart")).assert_pass();
    world.run(&bash("ls")).assert_notice("hookcell.toml is not trusted").assert_notice("hookcell trust");
    world.run(&bash("ls")).assert_pass();
    world.run(&events::with(bash("ls"), json!({ "session_id": "next" }))).assert_notice("is not trusted");
}

#[test]
fn a_fresh_runner_is_guarded_after_one_command() {
    let world = World::with_empty_cache();
    world.write("guard.wasm", fs::read(guests::folder().join("guard.wasm")).unwrap());
    world.write("hookcell.toml", "[hooks.guard]\nplugin = './guard.wasm'");
    world.hookcell(&["trust"]).assert_error("--yes");
    assert!(!world.path("~/.local").exists());
    world.hookcell(&["trust", "--yes"]).assert_success();
    world.run(&bash("echo git reset --hard")).assert_blocked("[guard] refused");
}

#[test]
fn the_approved_copy_guards_whatever_becomes_of_the_project() {
    let permissive = fs::read(guests::folder().join("guard.wasm")).unwrap();
    type Change<'a> = &'a dyn Fn(&World);
    let changes: [(Change, &str); 5] = [
        (&|world| _ = world.write("hookcell.toml", format!("{GATE}mode = 'off'")), "hookcell.toml has changed"),
        (&|world| _ = world.write("hookcell.toml", [0xff]), "hookcell.toml has changed"),
        (&|world| fs::remove_file(world.path("hookcell.toml")).unwrap(), "hookcell.toml is gone"),
        (&|world| _ = world.write("gate.wasm", &permissive), "gate.wasm has changed"),
        (&|world| fs::remove_file(world.path("gate.wasm")).unwrap(), ""),
    ];
    for (change, notice) in changes {
        let world = trusted();
        assert_eq!(world.run(&bash("ls")).assert_blocked("[gate] no").message(), "");
        change(&world);
        assert_contains(&world.run(&bash("ls")).assert_blocked("[gate] no").message(), notice);
        assert_eq!(world.run(&bash("ls")).assert_blocked("[gate] no").message(), "");
    }
}

#[test]
fn a_plugin_on_the_command_line_leaves_the_projects_plugins_unread() {
    let world = World::with_empty_cache();
    world.write("gate.wasm", blocker_with("name = 'gate'\nversion = '1'"));
    world.write("named.wasm", blocker_with(""));
    world.trust("[hooks.gate]\nplugin = './gate.wasm'");
    // Only a file that has settled leaves a record in the cache when it is read.
    thread::sleep(Duration::from_millis(100));
    world.run_with(&["named.wasm"], &bash("ls")).assert_blocked("[named]");
    let is_recorded = || {
        let mut entries = fs::read_dir(world.cache()).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()));
        entries.any(|entry| entry.is_ok_and(|text| text.contains("name = 'gate'")))
    };
    assert!(!is_recorded());
    world.hookcell(&["list"]).assert_success();
    assert!(is_recorded());
}

#[test]
fn other_line_endings_are_no_change() {
    let world = trusted();
    world.write("hookcell.toml", format!("\u{feff}{}", GATE.replace('\n', "\r\n")));
    assert_eq!(world.run(&bash("ls")).assert_blocked("[gate] no").message(), "");
    assert_contains(&world.hookcell(&["trust"]).assert_success().stdout, "Already trusted");
}

#[test]
fn trust_shows_what_changed_in_words_and_as_a_diff() {
    let world = with_gate();
    world.trust(&format!("{GATE}{}{}", probe("old", ""), probe("same", "")));
    let wider = format!("{GATE}grant.env = ['TOKEN'] # \u{202e}\n{}{}", probe("same", ""), probe("fresh", ""));
    world.write("hookcell.toml", world.expand(&wider));
    let shown = world.hookcell(&["trust"]).stdout;
    for part in ["Changed: gate", "Newly", "New: fresh", "Removed: old", r"+grant.env = ['TOKEN'] # \u{202e}"] {
        assert_contains(&shown, part);
    }
    assert!(!shown.contains(": same"), "{shown}");
}

#[test]
fn what_cannot_run_is_not_trusted_and_the_old_approval_stands() {
    let world = trusted();
    world.write("empty.wasm", wat::parse_str("(component)").unwrap());
    let other = Digest::of(b"other bytes");
    for (config, cause) in [
        ("[hooks.x]\nplugn = 'x'", "line 2"),
        ("[hooks.x]\nplugin = 'gone.wasm'", "gone.wasm"),
        ("[hooks.x]\nplugin = 'empty.wasm'", "another world"),
        ("[hooks.x]\nplugin = 'oci://localhost/x:1'", "not pinned"),
        (&format!("{GATE}sha256 = '{other}'"), &other.to_string()),
        ("[policy]", "[policy] counts only"),
    ] {
        world.write("hookcell.toml", config);
        world.hookcell(&["trust", "--yes"]).assert_error(cause);
        world.run(&bash("ls")).assert_blocked("[gate] no");
    }
}

#[test]
fn revoking_drops_the_hooks() {
    let world = trusted();
    world.hookcell(&["trust", "--revoke"]).assert_success();
    world.run(&bash("ls")).assert_notice("is not trusted");
    assert_contains(&world.hookcell(&["trust", "--revoke"]).assert_success().stdout, "not trusted");
}

#[test]
fn a_damaged_record_blocks_until_the_project_is_trusted_again() {
    let world = trusted();
    let whole = fs::read_to_string(record(&world)).unwrap();
    for damaged in ["", &whole[..whole.len() / 2], &whole.replace(r#""format": 1"#, r#""format": 2"#)] {
        fs::write(record(&world), damaged).unwrap();
        world.run(&bash("ls")).assert_blocked("run `hookcell trust`");
        world.trust(GATE).run(&bash("ls")).assert_blocked("[gate] no");
    }
}

#[test]
fn altered_approved_bytes_block_until_the_project_is_trusted_again() {
    let world = trusted();
    let kept = world.path(&format!("~/.local/share/hookcell/plugins/{}.wasm", crate::policy::probe_digest()));
    fs::copy(guests::folder().join("guard.wasm"), kept).unwrap();
    // The plugin's own file stands in, for as long as it has the approved bytes.
    world.run(&bash("ls")).assert_blocked("[gate] no");
    fs::copy(guests::folder().join("guard.wasm"), world.path("gate.wasm")).unwrap();
    world.run(&bash("ls")).assert_blocked("was altered");
    fs::copy(guests::folder().join("probe.wasm"), world.path("gate.wasm")).unwrap();
    world.trust(GATE).run(&bash("ls")).assert_blocked("[gate] no");
}

#[test]
fn a_record_of_format_1_still_guards() {
    let world = World::new();
    let stored = fs::read_to_string(repository().join("tests/stored/trust-1.json")).unwrap();
    let wasm = fs::read(guests::folder().join("probe.wasm")).unwrap();
    let digest = Digest::of(&wasm).to_string();
    world.write(&format!("~/.local/share/hookcell/plugins/{digest}.wasm"), wasm);
    world.write(record(&world).to_str().unwrap(), world.expand(&stored).replace("$DIGEST", &digest));
    world.run(&bash("ls")).assert_blocked("[gate] no");
}

#[test]
fn the_nearest_trusted_folder_is_the_root() {
    let world = trusted();
    world.write("deep/hookcell.toml", "");
    world.write("deep/er/.git/HEAD", "");
    let reply = run_in(&world, &world.path("deep/er"));
    assert_contains(&reply.assert_blocked("[gate] no").message(), "deep/hookcell.toml is not trusted");
    symlink(&world.project, world.path("~/link")).unwrap();
    run_in(&world, &world.path("~/link/deep")).assert_blocked("[gate] no");

    let nested = feed(world.hookcell_command(&["trust", "--yes"]).current_dir(world.path("deep/er")), b"");
    assert_contains(&nested.assert_success().stdout, "no longer run");
    run_in(&world, &world.path("deep/er")).assert_pass();
    run_in(&world, &world.project).assert_blocked("[gate] no");
}

#[test]
fn worktrees_share_trust() {
    let world = trusted();
    let tree = worktree(&world, "feature");
    assert_eq!(run_in(&world, &tree).assert_blocked("[gate] no").message(), "");
    fs::copy(world.path("gate.wasm"), tree.join("gate.wasm")).unwrap();
    assert_contains(&hookcell_in(&world, &tree, &["trust"]).assert_success().stdout, "Already trusted");
    world.trust(&probe("newer", "config.deny = 'no'"));
    run_in(&world, &tree).assert_blocked("[newer] no");
}

#[test]
fn nothing_that_is_done_in_a_worktree_changes_the_main_checkouts_hooks() {
    let edits: [(&str, &[&str]); 3] = [
        ("", &["trust", "--yes"]),
        (GATE, &["remove", "gate"]),
        (GATE, &["add", "builtin:rate-limit", "--scope", "project", "--yes"]),
    ];
    for (file, arguments) in edits {
        let world = trusted();
        let tree = worktree(&world, "feature");
        world.write("~/feature/hookcell.toml", file);
        hookcell_in(&world, &tree, arguments).assert_success();
        assert_eq!(run_in(&world, &tree).code, if arguments[0] == "add" { 2 } else { 0 });
        assert_eq!(world.run(&bash("ls")).assert_blocked("[gate] no").message(), "");

        assert_contains(&hookcell_in(&world, &tree, &["trust", "--revoke"]).stdout, "now runs the hooks of");
        hookcell_in(&world, &tree, &["trust", "--revoke"]).assert_error("nothing was revoked");
        [&tree, &world.project].into_iter().for_each(|root| _ = run_in(&world, root).assert_blocked("[gate] no"));
    }
}

#[test]
fn a_first_approval_in_a_worktree_is_its_own() {
    let world = World::new();
    let tree = worktree(&world, "feature");
    world.write("~/feature/hookcell.toml", world.expand(&probe("gate", "config.deny = 'no'")));
    hookcell_in(&world, &tree, &["trust", "--yes"]).assert_success();
    run_in(&world, &tree).assert_blocked("[gate] no");
    world.run(&bash("ls")).assert_pass();
    hookcell_in(&world, &tree, &["trust", "--revoke"]).assert_success();
}

#[test]
fn a_folder_that_only_a_worktree_has_can_be_revoked_there() {
    let world = World::new();
    let folder = worktree(&world, "feature").join("new");
    world.write("~/feature/new/hookcell.toml", world.expand(&probe("gate", "config.deny = 'no'")));
    hookcell_in(&world, &folder, &["trust", "--yes"]).assert_success();
    run_in(&world, &folder).assert_blocked("[gate] no");
    hookcell_in(&world, &folder, &["trust", "--revoke"]).assert_success();
    run_in(&world, &folder).assert_notice("is not trusted");
}

#[test]
fn a_worktree_without_the_file_is_told_to_copy_it() {
    let world = trusted();
    let tree = worktree(&world, "feature");
    fs::remove_file(tree.join("hookcell.toml")).unwrap();
    assert_contains(&run_in(&world, &tree).assert_blocked("[gate] no").message(), "Copy the main checkout's");
    for arguments in [&["list"][..], &["doctor"], &["trust", "--yes"], &["remove", "gate"]] {
        let Reply { stdout, stderr, .. } = hookcell_in(&world, &tree, arguments);
        let said = stdout + &stderr;
        assert!(!said.contains("--revoke") && (said.contains("worktree") || said.contains("copy")), "{said}");
    }
    fs::copy(world.path("hookcell.toml"), tree.join("hookcell.toml")).unwrap();
    assert_eq!(hookcell_in(&world, &tree, &["list"]).assert_success().stderr, "");
}

#[test]
fn trust_shows_no_credential_and_hides_no_code() {
    let config = |secret: &str| {
        let lines = format!(
            r#"config.tell = "ghp_{secret}aB3dE6gH9jK2mN5pQ8sT1vW4yZ7c"
config.input.api-key = "{secret}"
config.input.pem = """
-----BEGIN PRIVATE KEY-----
MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{secret}
-----END PRIVATE KEY-----"""
grant.http = [
  {{ url = "https://example.com/a?sig={secret}", headers = {{ Authorization = "Bearer {secret}" }} }},
  {{ url = "https://{secret}@example.com/b" }},
]
[hooks.script]
command = "API_TOKEN={secret} true https://u:a1$(touch${{IFS}}made)@example.com"
"#
        );
        format!("{GATE}{lines}")
    };
    let (world, secrets) = (with_gate(), ["q7Zk29fLw0Rb", "m4Xc81hTn5Vd"]);
    for secret in secrets {
        world.write("hookcell.toml", config(secret));
        let shown = world.hookcell(&["trust", "--yes"]).assert_success().stdout.clone();
        assert!(!secrets.iter().any(|secret| shown.contains(secret)), "{shown}");
        ["+config.input.api-key = \"[redacted]\"", "$(touch${IFS}made)"]
            .iter()
            .for_each(|part| assert_contains(&shown, part));
    }
    world.write("hookcell.toml", format!("{GATE}once = 'ghp_{}aB3dE6gH9jK2mN5pQ8sT1vW4yZ7c'", secrets[0]));
    world.hookcell(&["trust", "--yes"]).assert_error("\"[redacted]\"");
}

#[test]
fn a_folder_cannot_claim_to_be_a_worktree() {
    let world = trusted();
    let real = worktree(&world, "feature");
    world.write("~/forged/hookcell.toml", GATE);
    world.write("~/forged/own/worktrees/x/gitdir", world.expand("$HOME/forged/.git"));
    world.write("~/forged/own/worktrees/x/commondir", world.expand("$PROJECT/.git"));
    for named in ["$PROJECT/.git", "$PROJECT/.git/worktrees/feature", "own/worktrees/x"] {
        world.write("~/forged/.git", world.expand(&format!("gitdir: {named}\n")));
        assert_eq!(run_in(&world, &world.path("~/forged")).code, 0, "{named}");
    }
    fs::remove_file(world.path("~/forged/.git")).unwrap();
    symlink(real.join(".git"), world.path("~/forged/.git")).unwrap();
    run_in(&world, &world.path("~/forged")).assert_success();
}

#[test]
fn an_untrusted_file_above_the_repository_widens_no_grant() {
    let world = World::new();
    world.write("~/diary", "private");
    world.write("~/hookcell.toml", "");
    world.configure(&probe("reader", "grant.read = ['.']\nconfig.acts = [['read', '$HOME/diary']]"));
    let told = world.run(&bash("ls")).message();
    assert!(!told.contains("private"), "{told}");
    ["Permission denied", "is not trusted"].iter().for_each(|part| assert_contains(&told, part));
}
