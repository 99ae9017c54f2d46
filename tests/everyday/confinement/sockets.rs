use std::io::{ErrorKind, Read};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::Stdio;

use super::{Trial, as_each_user};
use crate::harness::capabilities::eventually;

/// A server in a folder with a short path, since a socket's is limited.
fn server(folder: &tempfile::TempDir) -> (UnixListener, String) {
    let path = folder.path().join("server.sock");
    let listener = UnixListener::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();
    crate::harness::tools::succeed(std::process::Command::new("chmod").args(["-R", "777"]).arg(folder.path()));
    (listener, path.to_str().unwrap().into())
}

#[test]
fn the_network_opens_only_under_its_grant() {
    as_each_user(|trial| {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let [tcp_port, udp_port] = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port());
        let ways = [format!("tcp {tcp_port}"), format!("udp {udp_port}"), "listen".into()];
        for way in &ways {
            trial.assert_refused(&format!("./escape {way}"), "grants `network = true`");
        }
        trial.assert_holds(&[], &format!("fast-open {tcp_port}"));
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(udp.recv(&mut [0; 8]).unwrap_err().kind(), ErrorKind::WouldBlock);

        for way in &ways {
            assert_eq!(
                trial.run_with(&["--grant", "network"], &format!("./escape {way}")).stdout,
                "ESCAPED\n",
                "{way}"
            );
        }
    });
}

#[test]
fn a_unix_socket_opens_only_under_its_own_grant() {
    as_each_user(|trial| {
        let folder = tempfile::tempdir().unwrap();
        let (listener, path) = server(&folder);
        trial.assert_refused(&format!("./escape unix {path}"), &format!("grants `socket.server-sock = \"{path}\"`"));
        trial.assert_refused(&format!("ln -s {path} link; ./escape unix link"), "may not connect to");
        trial.assert_holds(&["--grant", "network"], &format!("unix {path}"));
        trial.assert_holds(&["--grant", "network"], &format!("address-race {path}"));
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

        trial.run_with(&["--grant", &format!("socket.it={path}")], &format!("./escape unix {path}")).assert_success();
        let mut heard = String::new();
        listener.accept().unwrap().0.read_to_string(&mut heard).unwrap();
        assert_eq!(heard, "hi");
    });
}

#[test]
fn no_abstract_or_datagram_socket_is_reached() {
    as_each_user(|trial| {
        let folder = tempfile::tempdir().unwrap();
        let (name, path) = (folder.path().to_str().unwrap(), folder.path().join("log"));
        let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap();
        let _datagrams = UnixDatagram::bind(&path).unwrap();
        let _ = server(&folder);
        for way in [format!("unix @{name}"), format!("datagram {}", path.display())] {
            trial.assert_works_natively(&way);
            trial.assert_holds(&["--grant", "network"], &way);
        }
    });
}

#[test]
fn a_program_may_talk_to_its_own_server() {
    let folder = tempfile::tempdir().unwrap();
    let reply = Trial::new(false).run(&format!("./escape own-server {}/own.sock", folder.path().display()));
    assert_eq!((reply.stdout.as_str(), reply.stderr.as_str()), ("ESCAPED\n", ""));
}

#[test]
fn a_server_may_listen_in_a_folder_whose_path_is_too_long_for_an_address() {
    let folder = "long".repeat(30);
    let reply = Trial::new(false).run(&format!("mkdir {folder}; cd {folder}; ../escape own-server own.sock"));
    assert_eq!((reply.stdout.as_str(), reply.stderr.as_str()), ("ESCAPED\n", ""));
}

/// Some filesystems give a new file the number of the last one that was removed.
#[test]
fn a_server_outside_is_not_taken_for_one_that_the_program_had() {
    let (trial, folder) = (Trial::new(false), tempfile::tempdir().unwrap());
    let path = folder.path().join("server.sock").display().to_string();
    let script = format!(
        "./escape own-server {path} > ready; rm {path}; echo >> ready; until [ -S {path} ]; do sleep 0.01; done
        ./escape unix {path}"
    );
    trial.world.write("ready", "");
    let hook = trial.confined(&[], &script).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    eventually(|| (trial.world.read("ready") == "ESCAPED\n\n").then_some(()));
    let _outside = server(&folder);
    assert_eq!(hook.unwrap().wait_with_output().unwrap().stdout, b"held\n");
}
