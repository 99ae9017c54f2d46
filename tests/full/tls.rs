//! The `http` grant over TLS, with a certificate authority that `openssl` makes for the test.

#![cfg(target_os = "linux")]

use std::io::{self, Write};
use std::net::TcpStream;
use std::thread;

use crate::harness::servers::{HttpServer, respond};
use crate::harness::{World, assert_contains, tools};

const NAME: &str = "hooks.test";

/// A server for `NAME`, whose authority's certificate is `ca.pem` in the project.
fn server(world: &World) -> HttpServer {
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2";
    let signed =
        format!("-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{NAME}");
    for (name, more) in [("ca", ""), ("server", &signed)] {
        let arguments = format!("{new} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
        tools::succeed(world.command("openssl").args(arguments.split_whitespace()));
    }
    world.name_loopback(&format!("{NAME} other.test"));
    let hello = |_: &str, stream: &mut dyn Write| respond(stream, "200 OK", "hello");
    HttpServer::with_tls(&world.path("server.pem"), &world.path("server.key"), hello)
}

fn trust_authority(world: &World) {
    world.write("~/../etc/ssl/certs/ca-certificates.crt", world.read("ca.pem"));
}

fn get(world: &World, url: &str, variables: &[(&str, &str)]) -> String {
    let [result] = world.calls(&format!("grant.http = ['{url}']"), variables, [&["http", "GET", url]]);
    result
}

#[test]
fn only_a_certificate_from_the_systems_roots_and_for_the_name_will_do() {
    let world = World::new();
    let server = server(&world);
    let url = format!("https://{NAME}:{}/", server.port);
    assert_contains(&get(&world, &url, &[]), "UnknownIssuer");
    trust_authority(&world);
    assert_contains(&get(&world, &url.replace(NAME, "other.test"), &[]), "not valid for name");
    assert!(server.requests().is_empty());
    assert_eq!(get(&world, &url, &[]), "ok 200 hello");
}

#[test]
fn a_proxy_gets_a_tunnel_and_not_the_request() {
    let world = World::new();
    let port = server(&world).port;
    trust_authority(&world);
    let (accepted, connections) = std::sync::mpsc::channel();
    let connections = std::sync::Mutex::new(connections);
    let keep = move |stream: TcpStream| accepted.send(stream.try_clone().unwrap()).map(|()| stream).unwrap();
    let proxy = HttpServer::behind(keep, move |_, client: &mut dyn Write| {
        let (mut from_client, mut server) =
            (connections.lock().unwrap().recv().unwrap(), TcpStream::connect(("127.0.0.1", port))?);
        let mut to_server = server.try_clone()?;
        thread::spawn(move || io::copy(&mut from_client, &mut to_server));
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        io::copy(&mut server, client).map(drop)
    });
    let url = format!("https://{NAME}:{port}/private");
    assert_eq!(get(&world, &url, &[("HTTPS_PROXY", &proxy.url(""))]), "ok 200 hello");
    let [request] = &proxy.requests()[..] else { panic!("{:?}", proxy.requests()) };
    assert!(request.starts_with(&format!("CONNECT {NAME}:{port} ")) && !request.contains("private"), "{request}");
}
