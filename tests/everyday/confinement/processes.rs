use std::fs;
use std::process::{Child, Stdio};

use super::{SECRET, Trial, as_each_user};
use crate::harness::assert_contains;
use crate::harness::capabilities::eventually;

/// Starts three processes that each write their number and wait: in the hook's group, in a session of its own, and
/// as the orphan of such a session.
const DETACHING: &str = r#"
    stay() { echo "trap '' TERM HUP; echo \$\$ > $1; exec sleep 100"; }
    sh -c "$(stay in-group)" > /dev/null 2>&1 &
    setsid sh -c "$(stay in-session)" > /dev/null 2>&1 &
    (set -m; setsid --fork sh -c "$(stay orphan)" > /dev/null 2>&1 &)
    until [ -s in-group -a -s in-session -a -s orphan ]; do sleep 0.01; done
"#;
const STAYERS: [&str; 3] = ["in-group", "in-session", "orphan"];

struct Outsider(Child);

impl Drop for Outsider {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// One that nobody has reaped has ended too.
fn has_ended(trial: &Trial, name: &str) -> bool {
    let status = fs::read_to_string(format!("/proc/{}/status", trial.world.read(name).trim()));
    status.map_or(true, |status| status.contains("(zombie)"))
}

#[test]
fn no_process_outside_is_signalled_or_looked_into() {
    as_each_user(|trial| {
        let mut command = trial.command(&["sh", "-c", "exec sleep 100 3< .env"]);
        let mut outsider = Outsider(command.env("KEPT", SECRET).spawn().unwrap());
        let pid = outsider.0.id();
        eventually(|| fs::read_to_string(format!("/proc/{pid}/comm")).ok().filter(|name| name == "sleep\n"));
        let hookcells = "cat /proc/$(cut -d' ' -f4 /proc/$$/stat)/environ";
        for script in ["kill -9 PID", "kill -0 -1", "cat /proc/PID/environ", "cat /proc/PID/fd/3", hookcells] {
            let script = script.replace("/PID", &format!("/{pid}")).replace(" PID", &format!(" {pid}"));
            trial.assert_refused(&script, "may not use a process outside the hook");
        }
        for way in ["signal", "tune", "trace"] {
            trial.assert_holds(&[], &format!("{way} {pid}"));
        }
        trial.run(&format!("kill -0 {pid}")).assert_pass();
        assert!(outsider.0.try_wait().unwrap().is_none());
        trial.assert_works_natively(&format!("signal {pid}"));
    });
}

#[test]
fn a_child_that_detaches_ends_with_the_hook_and_the_user_is_told() {
    as_each_user(|trial| {
        trial.assert_refused(DETACHING, "grants `detach = true`");
        assert_eq!(STAYERS.map(|name| has_ended(trial, name)), [true; 3]);
    });
}

#[test]
fn nothing_outlives_the_time_limit() {
    as_each_user(|trial| {
        let reply = trial.run_with(&["--time", "2s"], &format!("{DETACHING} sleep 100"));
        assert_contains(&reply.stderr, "ran out of time after 2s");
        assert_eq!(STAYERS.map(|name| has_ended(trial, name)), [true; 3]);
    });
}

#[test]
fn nothing_outlives_hookcell_even_if_that_is_killed_outright() {
    as_each_user(|trial| {
        let mut command = trial.confined(&[], &format!("{DETACHING} echo > ready; sleep 100"));
        let hookcell = Outsider(command.stdin(Stdio::null()).spawn().unwrap());
        eventually(|| trial.world.path("ready").exists().then_some(()));
        drop(hookcell);
        eventually(|| STAYERS.iter().all(|name| has_ended(trial, name)).then_some(()));
    });
}

#[test]
fn what_may_detach_stays_confined_and_ends_at_the_limit() {
    as_each_user(|trial| {
        let script = "setsid sh -c 'echo $$ > stays; until [ -e go ]; do sleep 0.02; done; cat open .env > read; sleep 100' & exit 3";
        assert_eq!(trial.run_with(&["--grant", "detach", "--time", "4s"], script).code, 3);
        trial.world.write("go", "");
        eventually(|| fs::read_to_string(trial.world.path("read")).ok().filter(|text| !text.is_empty()));
        eventually(|| has_ended(trial, "stays").then_some(()));
        assert_eq!(trial.world.read("read"), "harmless\n");
    });
}

#[test]
fn memory_and_output_are_limited_for_all_processes_together() {
    let trial = Trial::new(false);
    let hogs = "for hog in 1 2 3 4; do (held=$(head -c 12000000 /dev/zero | tr '\\0' x); sleep 100; :) & done; wait";
    assert_contains(&trial.run_with(&["--memory", "40MiB"], hogs).stderr, "used more than its 40.0 MiB");
    let reply = trial.run("yes");
    assert_contains(&reply.stderr, "(`limits.output`)");
    assert!(reply.stdout.is_empty() && reply.code == 1);
}

#[test]
fn memory_counts_after_a_process_has_ended_its_first_thread() {
    let reply = Trial::new(false).run_with(&["--memory", "40MiB"], "./escape hidden-memory");
    assert_contains(&reply.stderr, "used more than its 40.0 MiB");
}

#[test]
fn no_lease_stalls_the_supervisor() {
    let trial = Trial::new(false);
    trial.assert_works_natively("lease");
    trial.assert_holds(&[], "lease");
}
