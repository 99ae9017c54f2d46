use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::cosign::Signer;
use super::registry::{Registry, oras};
use super::{assert_gate_runs, assert_not_added, assert_refused, gate};
use crate::harness::servers::{HttpServer, respond};
use crate::harness::{World, assert_contains, feed};

#[test]
fn a_password_comes_from_dockers_config() {
    let (registry, world) = (Registry::with_password(), World::with_empty_cache());
    let address = registry.address("1");
    world.write("gate.wasm", gate(1));
    assert_refused(&world, "the registry wants a login", || world.hookcell(&["push", "gate.wasm", &address]));
    assert_not_added(&world, &[&address], &format!("docker login {}", registry.host));
    let wrong = json!({ "auths": { &registry.host: { "username": "docker", "password": "wrong" } } });
    world.write("~/.docker/config.json", wrong.to_string());
    assert_not_added(&world, &[&address], "refuses the login of `docker`");

    oras(&world, &["login", &registry.host, "--username=docker", &format!("--password={}", registry.password)]);
    world.hookcell(&["push", "gate.wasm", &address]).assert_success();
    world.hookcell(&["add", &address, "--yes"]).assert_success();
    assert_gate_runs(&world);
}

#[test]
fn a_password_comes_from_a_credential_helper() {
    let (registry, world) = (Registry::with_password(), World::new());
    let (address, login) = (registry.address("1"), json!({ "Username": "docker", "Secret": registry.password }));
    world.write("gate.wasm", gate(1));
    world.write("~/.docker/config.json", json!({ "credHelpers": { &registry.host: "vault" } }).to_string());
    world.hookcell(&["add", &address, "--yes"]).assert_error("credential helper cannot be started");

    let script = format!("#!/bin/sh\nread -r server\n[ \"$1 $server\" = 'get {}' ] && echo '{login}'", registry.host);
    fs::set_permissions(world.write("~/bin/docker-credential-vault", script), Permissions::from_mode(0o755)).unwrap();
    for arguments in [["push", "gate.wasm", &address], ["add", &address, "--yes"]] {
        feed(world.hookcell_command(&arguments).env("PATH", world.path("~/bin")), b"").assert_success();
    }
    assert_gate_runs(&world);
}

#[test]
fn a_public_plugin_needs_no_working_helper() {
    let (registry, world) = (Registry::start(), World::new());
    registry.publish("1", &gate(1));
    world.write("~/.docker/config.json", json!({ "credsStore": "uninstalled" }).to_string());
    world.hookcell(&["add", &registry.address("1"), "--yes"]).assert_success();
}

/// Hosted registries hand out tokens and have the referrers API. Debian's has neither, so a front adds both.
#[test]
fn a_registry_with_tokens_and_the_referrers_api_works() {
    let (registry, signer, world) = (Registry::start(), Signer::new(), World::new());
    signer.sign(&[&registry.publish("1", &gate(1))]);
    let tokens = HttpServer::saying(r#"{"token": "issued"}"#);
    let challenge = format!("401 Unauthorized\r\nwww-authenticate: Bearer realm=\"{}\"", tokens.url("/"));
    let behind = registry.host.replace("localhost", "127.0.0.1");
    let front = HttpServer::start(move |request, client| {
        if !request.contains("authorization: Bearer issued") {
            return respond(client, &challenge, "");
        } else if request.contains("/manifests/sha256-") {
            return respond(client, "404 Not Found", "");
        }
        let request = request.replacen("/referrers/sha256:", "/manifests/sha256-", 1);
        let mut server = TcpStream::connect(&behind)?;
        server.write_all(request.replacen("\r\n", "\r\nconnection: close\r\n", 1).as_bytes())?;
        io::copy(&mut server, client).map(drop)
    });
    let host = format!("127.0.0.1:{}", front.port);
    world.write("~/.docker/config.json", json!({ "auths": { &host: { "auth": "dTpw" } } }).to_string());
    world.hookcell(&["add", &format!("oci://{host}/hooks/gate:1"), "--key", &signer.key(), "--yes"]).assert_success();
    assert_contains(&tokens.requests()[0], "authorization: Basic dTpw");
    assert_gate_runs(&world);
}
