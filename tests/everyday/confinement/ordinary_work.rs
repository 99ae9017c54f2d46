//! What is allowed works as it does natively.

use std::os::unix::fs::symlink;

use super::{Trial, as_each_user};
use crate::harness::{World, assert_contains, events, feed};

const WORK: &str = r#"
    mkdir work && cd work && umask 027
    echo one > a; mkdir -p b/c; ln -s ../a b/soft; ln a b/hard; cat b/soft b/hard; rm b/hard
    chmod 604 a; touch -d '2020-01-02 03:04:05 UTC' a; touch -h -d 2021-01-01 b/soft; cp -a b d; cp -p a e
    sed -i s/one/two/ e; truncate -s 2 e; mv d f; mv -n e a; install -m 755 /dev/null g; tar cf h.tar f; tar xf h.tar -C b
    printf '#!/bin/sh\necho "script $1"\n' > run.sh; chmod +x run.sh; ./run.sh ran
    mkfifo pipe; (echo through > pipe &); cat pipe
    diff <(echo x) <(echo y); cat /dev/stdin <<< here; { echo out > /dev/stderr; } 2>&1 | cat; exec 5> i; echo five > /dev/fd/5
    (set -C; echo again > a); cat missing a/below; mkdir b; rmdir b; rm b; echo > b; cat b/; ln -s loop loop; cat loop
    rmdir b/c/.; cat nowhere/../a; mv a nowhere/a; echo > new/; flock i echo locked; timeout 0.05 sleep 5; echo "timeout $?"
    sleep 5 & kill $!; wait $!; echo "killed $?"; nice -n 1 true; head -c 4 /dev/urandom | wc -c; grep -c ^Name: /proc/self/status
    rm -r f; TZ=UTC stat -c '%y' a; find . -printf '%p %y %m %n %l\n' | sort; cat e i
"#;

/// Runs `work`, which makes the folder `work`, both ways. Natively it prints `landmark`.
fn assert_same_as_natively(work: &str, landmark: &str) {
    as_each_user(|trial| {
        let script = format!("({work}) 2>&1; rm -r work");
        let native = feed(&mut trial.command(&["bash", "-c", &script]), b"");
        let confined = trial.run(&script);
        assert_contains(&native.stdout, landmark);
        assert_eq!((confined.stdout, confined.stderr), (native.stdout, native.stderr));
    });
}

#[test]
fn the_shells_tools_give_the_same_files_and_errors() {
    assert_same_as_natively(WORK, "./b/f/soft l 777 1 ../a");
}

#[test]
fn a_slash_or_dot_at_the_end_of_a_path_means_what_it_does_natively() {
    let work = "mkdir work && cd work && mkdir folder && touch file folder/inner && ln -s folder link
        find link/ link/.; du -a link/ | wc -l; tar cf - link/. | tar tf -; touch -h link/; chown -h $(id -u) link/
        mkdir link/ file/ new/. made/; mkdir -p link/; ln -s file soft/; ln file hard/; mkfifo pipe/
        rmdir link/; unlink file/; mv link/ moved; mv file other/; cat file/../file; find . | sort";
    assert_same_as_natively(work, "link/inner");
}

#[test]
fn a_program_keeps_its_processors_when_it_is_handed_a_file() {
    let work =
        "mkdir work; nproc; grep Cpus_allowed: /proc/self/status; taskset 1 grep Cpus_allowed: /proc/self/status";
    assert_same_as_natively(work, "Cpus_allowed:");
}

#[test]
fn moving_into_a_folder_is_no_refusal_of_its_name() {
    let work = "mkdir work && cd work && mkdir -p a/b templates && touch c && mv c templates
        mv a/b .. && mv ../b . && find . | sort";
    assert_same_as_natively(work, "./templates/c");
}

#[test]
fn a_shared_folder_keeps_its_setgid_bit_and_a_program_is_refused_one() {
    assert_same_as_natively("mkdir work; chmod 2775 work; chmod o-r work; stat -c %a work", "2771");
    let trial = Trial::new(false);
    for mode in ["u+s", "g+s"] {
        trial.assert_refused(&format!("chmod {mode} open && echo ESCAPED"), "may not use the setuid or setgid bit");
    }
}

#[test]
fn an_orphan_that_has_ended_is_seen_to_be_gone() {
    let work = "start() { sleep 0.05 > /dev/null & echo $!; }
        orphan=$(start); while kill -0 $orphan 2> /dev/null; do sleep 0.02; done
        orphan=$(start); while [ -e /proc/$orphan ]; do sleep 0.02; done; echo gone";
    let reply = Trial::new(false).run(work);
    assert_eq!((reply.stdout.as_str(), reply.stderr.as_str()), ("gone\n", ""));
}

#[test]
fn git_commits_also_from_a_worktree() {
    as_each_user(|trial| {
        let git = "git -c user.name=test -c user.email=test@example.com";
        let prepare =
            format!("rm -r .git; git init -q; git add open; {git} commit -qm first; git worktree add -q ../second");
        feed(&mut trial.command(&["sh", "-c", &prepare]), b"").assert_pass();
        let work =
            format!("echo more >> open; {git} stash create > /dev/null; {git} commit -qam next; git log --format=%s");
        for folder in ["project", "second"] {
            let reply = feed(trial.confined(&[], &work).current_dir(trial.world.home.join(folder)), b"");
            assert_eq!((reply.stdout.as_str(), reply.stderr.as_str()), ("next\nfirst\n", ""));
        }
        trial.assert_refused("git config core.fsmonitor ./run", "it is protected");
    });
}

#[test]
fn a_large_event_blocks_no_hook_whether_it_reads_or_not() {
    let (trial, event) = (Trial::new(false), vec![b' '; 3_000_000]);
    assert_eq!(feed(&mut trial.confined(&[], "cat"), &event).stdout.len(), event.len());
    feed(&mut trial.confined(&[], "true"), &event).assert_pass();
}

#[test]
fn a_program_can_be_run_as_soon_as_it_is_written() {
    Trial::new(false).assert_holds(&[], "busy-program");
}

#[test]
fn a_program_inherits_no_signal_that_only_hookcell_ignores() {
    assert_same_as_natively("mkdir work; grep SigIgn /proc/self/status", "SigIgn");
}

#[test]
fn tools_look_for_updates_only_where_there_is_a_network() {
    let (trial, script) = (Trial::new(false), "echo $npm_config_update_notifier");
    assert_eq!(trial.run(script).stdout, "false\n");
    assert_eq!(trial.run_with(&["--grant", "network"], script).stdout, "\n");
}

#[test]
fn a_linter_reads_its_own_settings_above_the_project_and_nothing_else_there() {
    let world = World::new();
    world.program("ruff", "cat ../ruff.toml ../notes.txt ../.ruff.toml 2> /dev/null; true");
    world.write("~/ruff.toml", "settings");
    symlink(world.write("~/notes.txt", "private"), world.path("~/.ruff.toml")).unwrap();
    let reply = world.configure_calls("grant.exec.lint = ['./ruff']", &[&["exec", "lint"]]).run(&events::named("Stop"));
    let said = format!("{reply:?}");
    assert!(said.contains("ok 0 settings") && !said.contains("private"), "{said}");
}
