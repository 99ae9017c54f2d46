//! Whatever ends the host, the agent gets a reply and no program stays.

use std::fs::{self, File};
use std::io::Read;
use std::process::{Child, Stdio};

use crate::harness::capabilities::eventually;
use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{Reply, World, assert_contains, feed, scratch, tools};

fn start(world: &World, arguments: &[&str], event: &serde_json::Value) -> Child {
    let event = File::open(world.write("event.json", world.payload(event))).unwrap();
    world.hookcell_command(arguments).stdin(event).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn interrupt_with(signal: i32, child: &Child) {
    // SAFETY: `kill` touches no memory.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// The number that a hook's shell has written to `file`.
fn process_in(world: &World, file: &str) -> rustix::process::Pid {
    eventually(|| rustix::process::Pid::from_raw(fs::read_to_string(world.path(file)).ok()?.trim().parse().ok()?))
}

/// A process that has ended and has not been waited for counts as gone.
fn assert_ends(process: rustix::process::Pid) {
    let state = || std::process::Command::new("ps").args(["-o", "stat=", "-p", &process.to_string()]).output().unwrap();
    eventually(|| matches!(state().stdout.first(), None | Some(b'Z')).then_some(()));
}

#[test]
fn every_fatal_signal_blocks_and_ends_the_programs_of_all_hooks() {
    use libc::*;
    let signals = [
        SIGABRT, SIGALRM, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGINT, SIGHUP, SIGQUIT, SIGSYS, SIGXCPU,
        SIGUSR1,
    ];
    for (signal, is_confined) in signals.into_iter().flat_map(|signal| [(signal, true), (signal, false)]) {
        let world = World::new();
        let (names, grant): (&[_], _) =
            if is_confined { (&["one", "other"], "") } else { (&["one"], "grant.unconfined = true") };
        let hook = |name| {
            format!("[hooks.{name}]\ncommand = 'echo $$ > {name}; exec sleep 600'\nlimits.time = '50s'\n{grant}\n")
        };
        world.configure(&names.iter().map(hook).collect::<String>());
        // A test runner may have been started with some of these ignored.
        // SAFETY: restoring a default runs no code.
        unsafe { libc::signal(signal, SIG_DFL) };
        let child = start(&world, &["run"], &bash("ls"));
        let programs: Vec<_> = names.iter().map(|name| process_in(&world, name)).collect();
        interrupt_with(signal, &child);
        Reply::from(child.wait_with_output().unwrap()).assert_blocked("the call was cut short");
        programs.into_iter().for_each(assert_ends);
    }
}

#[test]
fn an_adopted_hook_that_may_detach_ends_with_its_call() {
    let world = World::new();
    let child = start(
        &world,
        &["confine", "--grant", "detach", "--", "sh", "-c", "echo $$ > hook; exec sleep 600"],
        &bash("ls"),
    );
    let hook = process_in(&world, "hook");
    interrupt_with(libc::SIGTERM, &child);
    Reply::from(child.wait_with_output().unwrap()).assert_blocked("the hook was cut short");
    assert_ends(hook);
}

#[test]
fn a_reader_that_stalls_does_not_keep_the_host_from_ending() {
    let world = World::new();
    let lines = format!("config.context = '{}'\ngrant.powers = ['context']", "long ".repeat(50_000));
    world.configure(&probe("talker", &lines));
    let mut child = start(&world, &["run"], &named("SessionStart"));
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    interrupt_with(libc::SIGTERM, &child);
    assert_eq!(eventually(|| child.try_wait().unwrap()).code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_lookup_loads_no_module_of_the_system() {
    let world = World::new();
    let source = world.write("module.c", "__attribute__((constructor)) static void crash(void) { __builtin_trap(); }");
    let library = world.path("libnss_foreign.so.2");
    tools::succeed(
        std::process::Command::new("cc")
            .current_dir(scratch())
            .args(["-shared", "-nostdlib", "-o"])
            .arg(library)
            .arg(source),
    );
    world.name_loopback("registry.test");
    world.write("~/../etc/nsswitch.conf", "hosts: foreign files\n");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut inspect = world.hookcell_command(&["inspect", &format!("https://registry.test:{closed}/plugin.wasm")]);
    let reply = feed(inspect.env("LD_LIBRARY_PATH", &world.project), b"");
    assert_eq!(reply.code, 1, "{reply:?}");
    assert_contains(&reply.stderr, "refused");
}
