//! What holds for a plugin made from a script, in any language: no quiet pass, and no silent staleness.

use std::fs;
use std::time::Duration;

use hookcell::model::Digest;
use serde_json::json;

use crate::harness::events::bash;
use crate::harness::{Reply, World, manifests};

/// The probe, which swallows every error, as if it were built from `guard.py` and `lib.py`.
fn world() -> World {
    let world = World::new();
    let (script, sibling) = (world.write("guard.py", "first"), world.write("lib.py", "first"));
    let digest = Digest::of(b"first");
    let manifest = format!(
        "name = 'guard'\nversion = '0'\n[script]\nlanguage = 'python'\npath = {script:?}\n\
         files = {{ {script:?} = '{digest}', {sibling:?} = '{digest}' }}"
    );
    world.write("guard.wasm", manifests::probe_with(&manifest));
    world
}

fn run(world: &World, acts: &[&str], settings: &str) -> Reply {
    let acts = json!(acts.iter().map(|act| act.split(' ').collect()).collect::<Vec<Vec<_>>>());
    world.configure(&format!("[hooks.guard]\nplugin = '$PROJECT/guard.wasm'\nconfig.acts = {acts}\n{settings}"));
    world.run(&bash("ls"))
}

#[test]
fn a_pass_after_a_refusal_is_a_failure_unless_only_a_log_was_refused() {
    let world = world();
    let failures: [(&[&str], &str); 6] = [
        (&["read rules.txt"], r#"add `read = ["rules.txt"]`"#),
        (&["exists audit-rules.txt"], "audit-rules.txt"),
        (&["write count.txt 1"], "may not write"),
        (&["append logs/a.txt x", "list ."], r#"add `read = ["."]`"#),
        (&["append logs/a.txt x", "read logs/rules.txt"], "rules.txt"),
        (&["read seen.txt", "append seen.txt x"], "may not read"),
    ];
    for (acts, lack) in failures {
        run(&world, acts, "").assert_blocked(lack);
    }
    run(&world, &["read rules.txt"], "config.approve = 'fine'\ngrant.powers = ['approve']").assert_blocked("rules.txt");
    run(&world, &["read rules.txt"], "on-error = 'warn'")
        .assert_notice("failed: it had no objection, but may not read");
    run(&world, &["read rules.txt"], "config.ask = 'sure?'").assert_asks("sure?");

    let logs: [&[&str]; 3] = [
        &["exists out", "mkdir out", "append out/commands.txt x"],
        &["exists logs/calls.json", "read logs/calls.json", "write logs/calls.json []"],
        &["write ~/hook.log x"],
    ];
    for acts in logs {
        run(&world, acts, "").assert_notice("may not write");
    }
}

#[test]
fn an_edited_script_or_sibling_is_reported_on_every_call() {
    let world = world();
    for file in ["guard.py", "lib.py"] {
        // Long enough for the files to be recorded as unchanged.
        std::thread::sleep(Duration::from_millis(100));
        run(&world, &[], "").assert_pass();
        let written = fs::metadata(world.path(file)).unwrap().modified().unwrap();
        fs::File::options().write(true).open(world.write(file, "other")).unwrap().set_modified(written).unwrap();
        for _ in 0..2 {
            let command = world.expand("`hookcell build $PROJECT/guard.py -o $PROJECT/guard.wasm`");
            run(&world, &[], "").assert_notice(&format!("{file} has changed")).assert_notice(&command);
        }
        world.write(file, "first");
    }
    fs::remove_file(world.path("guard.py")).unwrap();
    run(&world, &[], "").assert_pass();
}

#[test]
fn a_bash_plugin_still_runs_and_an_edit_names_what_replaces_it() {
    let world = World::new();
    let (script, digest) = (world.write("guard.sh", "first"), Digest::of(b"first"));
    let manifest = format!(
        "name = 'guard'\nversion = '0'\n[script]\nlanguage = 'bash'\npath = {script:?}\nfiles = {{ {script:?} = '{digest}' }}"
    );
    world.write("guard.wasm", manifests::probe_with(&manifest));
    run(&world, &[], "config.deny = 'no'").assert_blocked("[guard] no");
    world.write("guard.sh", "other");
    let reply = run(&world, &[], "");
    reply.assert_notice(&world.expand(r#"put `command = "bash $PROJECT/guard.sh"` in place of its `plugin`"#));
    assert!(!reply.message().contains("hookcell build"));
}

#[test]
fn old_leftovers_in_tmp_make_room_and_chosen_names_stay() {
    let (world, settings) = (world(), "grant.state = true\nlimits.disk = '32KiB'");
    let made = ["tmpa1b2c3d4", "tmp_x9y8z7w.json", "seen", "tmpnew00000"].map(|name| format!("write /tmp/{name} 1"));
    let aged = ["tmpa1b2c3d4", "tmp_x9y8z7w.json", "hook-0fa9c2", "seen"].map(|name| format!("touch /tmp/{name} 1000"));
    let acts = ["mkdir /tmp/hook-0fa9c2"].into_iter().chain(made.iter().chain(&aged).map(String::as_str));
    run(&world, &Vec::from_iter(acts), settings).assert_success();
    let acts = ["write /tmp/a 1", "write /tmp/b 1", "write /tmp/c 1", "read /tmp/seen", "read /tmp/tmpnew00000"];
    let [.., seen, new] = run(&world, &acts, settings).results::<5>();
    assert_eq!([seen, new], ["ok 1", "ok 1"]);
}
