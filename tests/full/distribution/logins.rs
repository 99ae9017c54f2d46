use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::registry::{Registry, oras};
use super::{assert_gate_runs, assert_not_added, assert_refused, gate};
use crate::harness::{World, feed};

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
