//! Servers that fall silent. All are tried at once, since each takes the real time limit.

use std::io::{self, Write};
use std::net::TcpListener;

use super::registry::Registry;
use super::web::{certified, serve, trusting};
use super::{assert_refused, gate};
use crate::harness::concurrently;
use crate::harness::servers::hang;

fn break_off(client: &mut dyn Write) -> io::Result<()> {
    write!(client, "HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\npart")
        .and_then(|()| client.flush())
        .and_then(|()| hang())
}

#[test]
fn a_stalled_download_is_given_up() {
    let (registry, world) = (Registry::start(), certified());
    registry.publish("1", &gate(1));
    let web = serve(&world, |path, client| if path == "/part" { break_off(client) } else { hang() });
    let never_accepts = TcpListener::bind("127.0.0.1:0").unwrap();
    let mute = never_accepts.local_addr().unwrap();
    let front = registry.behind(|request, client| match request {
        _ if request.contains("/manifests/silent") => Some(hang()),
        _ => request.contains("/blobs/").then(|| break_off(client)),
    });
    let cases = [
        (format!("https://{mute}/gate.wasm"), "timed out"),
        (format!("{web}/silent"), "timed out"),
        (format!("{web}/part"), "cut off after 4 bytes"),
        (format!("oci://{mute}/gate:1"), "does not answer"),
        (format!("oci://127.0.0.1:{}/hooks/gate:silent", front.port), "does not answer"),
        (format!("oci://127.0.0.1:{}/hooks/gate:1", front.port), "cut off after 4 bytes"),
    ];
    concurrently(cases.len(), |index| {
        let (address, cause) = &cases[index];
        assert_refused(&world, cause, || {
            let reply = trusting(&world, &["add", address, "--yes"]);
            reply.assert_error("timed out");
            reply
        });
    });
}
