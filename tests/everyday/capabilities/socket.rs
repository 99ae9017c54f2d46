use std::io::{self, Write};
use std::os::unix::fs::symlink;

use crate::harness::servers::{SocketServer, flood, hang};
use crate::harness::{World, assert_contains, events};

fn call(server: &SocketServer, bytes: &str) -> String {
    let [result] = World::new().calls(&server.grant(), &[], [&["socket", "ui", bytes]]);
    result
}

#[test]
fn one_request_gets_one_reply() {
    let server = SocketServer::start(|stream| {
        let bytes = io::copy(stream, &mut io::sink())?;
        write!(stream, "got {bytes}")
    });
    assert_eq!([call(&server, "0"), call(&server, "2000000")], ["ok got 0", "ok got 2000000"]);
}

#[test]
fn a_server_may_answer_without_reading_all_but_not_just_leave() {
    assert_eq!(call(&SocketServer::start(|stream| stream.write_all(b"no")), "2000000"), "ok no");
    assert_contains(&call(&SocketServer::start(|_| Ok(())), "2000000"), "no reply from");
}

#[test]
fn a_server_that_is_absent_floods_or_hangs_is_an_error() {
    let (world, server) = (World::new(), SocketServer::start(|_| hang()));
    world.configure_calls(&format!("{}\nlimits.time = '300ms'", server.grant()), &[&["socket", "ui", "1"]]);
    world.run(&events::bash("ls")).assert_blocked("ran out of time");
    std::fs::remove_file(&server.path).unwrap();
    assert_contains(&call(&server, "1"), "No such file");
    assert_contains(&call(&SocketServer::start(|stream| flood(stream)), "1"), "limits.output");
}

#[test]
fn the_project_cannot_aim_a_granted_path_at_another_socket() {
    let (world, server) = (World::new(), SocketServer::start(|stream| stream.write_all(b"reached")));
    symlink(&server.path, world.path("ui.sock")).unwrap();
    let [result] = world.calls("grant.socket.ui = 'ui.sock'", &[], [&["socket", "ui", "1"]]);
    assert_contains(&result, "leads out of the project");
}
