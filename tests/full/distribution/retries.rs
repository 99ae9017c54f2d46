//! Registries and web servers that are busy.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cosign::Signer;
use super::hosted::{address, count};
use super::registry::Registry;
use super::web::{certified, serve, trusting};
use super::{assert_gate_runs, assert_not_added, gate, pinned};
use crate::harness::World;
use crate::harness::servers::respond;

const RATIONED: &str = "429 Too Many Requests\r\nretry-after: 21600";

#[test]
fn a_push_and_a_pull_outlast_a_busy_answer_to_every_request() {
    for busy in ["429 Too Many Requests\r\nretry-after: 0", "503 Service Unavailable"] {
        let (registry, world) = (Registry::start(), World::new());
        let refused = Mutex::new(HashSet::new());
        let front = registry.behind(move |request, client| {
            let is_first_try = refused.lock().unwrap().insert(request.lines().next().unwrap().to_string());
            is_first_try.then(|| respond(client, busy, ""))
        });
        world.write("gate.wasm", gate(1));
        world.hookcell(&["push", "gate.wasm", &address(&front)]).assert_success();
        world.hookcell(&["add", &address(&front), "--yes"]).assert_success();
        assert_gate_runs(&world);
    }
}

#[test]
fn retries_end_and_say_when_to_come_back() {
    let registry = Registry::start();
    for (busy, tries, cause) in [
        ("503 Service Unavailable", 4, "the registry answers 503: slow down; try again later"),
        (RATIONED, 1, "the registry answers 429: slow down; try again in 6h"),
    ] {
        let body = r#"{"errors": [{"code": "TOOMANYREQUESTS", "message": "slow down"}]}"#;
        let front = registry
            .behind(move |request, client| request.contains("/manifests/").then(|| respond(client, busy, body)));
        assert_not_added(&World::with_empty_cache(), &[&address(&front)], cause);
        assert_eq!(count(&front, "/manifests/"), tries);
    }
}

#[test]
fn a_rationed_request_is_never_taken_for_a_missing_signature() {
    let (registry, signer) = (Registry::start(), Signer::new());
    signer.sign(&[&registry.publish("1", &gate(1))]);
    let rationing = |part: &'static str| {
        registry.behind(move |request, client| request.contains(part).then(|| respond(client, RATIONED, "")))
    };
    for part in ["/referrers/", "/manifests/sha256-", "/manifests/sha256:"] {
        let add = [&*address(&rationing(part)), "--key", &signer.key()];
        assert_not_added(&World::with_empty_cache(), &add, "the registry answers 429");
    }
    registry.publish("1", &gate(2));
    for part in ["/tags/list", "?last=", "/manifests/sha256:", "/referrers/"] {
        let (front, world) = (rationing(part), World::new());
        world.configure(&(pinned(&address(&front), &gate(1)) + &signer.line()));
        world.hookcell(&["install"]).assert_error("the registry answers 429");
        assert_eq!(count(&front, part), 1);
    }
}

#[test]
fn a_busy_web_server_is_asked_again() {
    let (world, was_asked) = (certified(), AtomicBool::new(false));
    let origin = serve(&world, move |path, client| match path {
        "/gate.wasm" if !was_asked.swap(true, Ordering::SeqCst) => respond(client, "502 Bad Gateway", ""),
        "/gate.wasm" => respond(client, "200 OK", str::from_utf8(&gate(1)).unwrap()),
        "/rationed" => respond(client, RATIONED, ""),
        _ => respond(client, "404 Not Found", ""),
    });
    trusting(&world, &["inspect", &format!("{origin}/gate.wasm")]).assert_success();
    trusting(&world, &["inspect", &format!("{origin}/rationed")]).assert_error("try again in 6h");
}
