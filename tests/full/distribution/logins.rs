use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::registry::{Registry, oras};
use super::{assert_gate_runs, assert_not_added, assert_refused, gate};
use crate::harness::{Reply, World, feed};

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

    let script = format!("read -r server\n[ \"$1 $server\" = 'get {}' ] && echo '{login}'", registry.host);
    for arguments in [["push", "gate.wasm", &address], ["add", &address, "--yes"]] {
        with_helper(&world, &script, &arguments).assert_success();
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

#[test]
fn a_helper_comes_before_the_file_and_the_registrys_own_before_the_store() {
    let (registry, world) = (Registry::with_password(), World::new());
    world.write("gate.wasm", gate(1));
    let push = ["push", "gate.wasm", &registry.address("1")];
    let answering = format!("echo '{}'", json!({ "Username": "docker", "Secret": registry.password }));
    let (host, right) = (&registry.host, json!({ "username": "docker", "password": registry.password }));
    for (config, script) in [
        (json!({ "credsStore": "vault", "auths": { host: { "auth": "" } } }), &*answering),
        (json!({ "credsStore": "vault", "auths": { host: { "auth": "dTpw" } } }), &answering),
        (json!({ "credsStore": "uninstalled", "credHelpers": { host: "vault" } }), &answering),
        (json!({ "credsStore": "vault", "auths": { host: right } }), "echo not found; exit 1"),
    ] {
        world.write("~/.docker/config.json", config.to_string());
        with_helper(&world, script, &push).assert_success();
    }
    world.write("~/.docker/config.json", json!({ "credsStore": "vault" }).to_string());
    with_helper(&world, "echo locked; exit 1", &push).assert_error("docker-credential-vault says: locked");
}

/// Runs hookcell where the credential helper `vault` is this shell script.
pub fn with_helper(world: &World, script: &str, arguments: &[&str]) -> Reply {
    let helper = world.write("~/bin/docker-credential-vault", format!("#!/bin/sh\n{script}"));
    fs::set_permissions(helper, Permissions::from_mode(0o755)).unwrap();
    feed(world.hookcell_command(arguments).env("PATH", world.path("~/bin")), b"")
}
