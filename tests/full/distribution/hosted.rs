//! What hosted registries do and Debian's does not, added by a server in front of it.

use std::fs;

use hookcell::model::Digest;
use serde_json::json;

use super::cosign::Signer;
use super::registry::{Registry, oras};
use super::{assert_gate_runs, assert_not_added, gate, pinned};
use crate::harness::servers::{HttpServer, respond};
use crate::harness::{World, assert_contains};

pub fn address(front: &HttpServer) -> String {
    format!("oci://127.0.0.1:{}/hooks/gate:1", front.port)
}

/// How many requests to `server` have `part` in their first line.
pub fn count(server: &HttpServer, part: &str) -> usize {
    server.requests().iter().filter(|request| request.lines().next().is_some_and(|line| line.contains(part))).count()
}

pub fn challenge(tokens: &HttpServer) -> String {
    format!("401 Unauthorized\r\nwww-authenticate: Bearer realm=\"{}\"", tokens.url("/"))
}

#[test]
fn tokens_work_and_a_signature_is_found_among_many_referrers() {
    let (registry, signer, world) = (Registry::start(), Signer::new(), World::new());
    let reference = registry.publish("1", &gate(1));
    signer.sign(&[&reference]);
    let fallback_tag = registry.reference(&reference.split_once('@').unwrap().1.replace(':', "-"));
    let mut index = oras(&world, &["manifest", "fetch", &fallback_tag]).json();
    let (mut scan, mut attestation) = (index["manifests"][0].clone(), index["manifests"][0].clone());
    scan["artifactType"] = json!("application/sarif+json");
    attestation["annotations"] = json!({ "dev.sigstore.bundle.predicateType": "https://example.com/scan" });
    for mut other in [scan, attestation] {
        other["digest"] = json!(format!("sha256:{}", Digest::of(b"other")));
        index["manifests"].as_array_mut().unwrap().splice(..0, vec![other; 40]);
    }

    let tokens = HttpServer::saying(r#"{"token": "issued"}"#);
    let challenge = challenge(&tokens);
    let front = registry.behind(move |request, client| match request {
        _ if !request.contains("authorization: Bearer issued") => Some(respond(client, &challenge, "")),
        _ if request.contains("/referrers/") => Some(respond(client, "200 OK", &index.to_string())),
        _ => request.contains("/manifests/sha256-").then(|| respond(client, "404 Not Found", "")),
    });
    let login = json!({ "auths": { format!("127.0.0.1:{}", front.port): { "auth": "dTpw" } } });
    world.write("~/.docker/config.json", login.to_string());
    world.hookcell(&["add", &address(&front), "--key", &signer.key(), "--yes"]).assert_success();
    assert_contains(&tokens.requests()[0], "authorization: Basic dTpw");
    assert_gate_runs(&world);
}

#[test]
fn a_moved_tags_signature_is_found_through_pages_of_tags_and_a_refused_referrers_api() {
    let (registry, signer, world) = (Registry::start(), Signer::new(), World::new());
    let reference = registry.publish("1", &gate(1));
    signer.sign(&[&reference]);
    registry.publish("1", &gate(2));
    let fallback_tag = reference.split_once('@').unwrap().1.replace(':', "-");
    let front = registry.behind(move |request, client| {
        let page = match request.split_once("/tags/list") {
            Some((_, query)) if query.starts_with("?last=1 ") => json!([fallback_tag]),
            Some((_, query)) if query.starts_with("?last=") => json!([]),
            Some(_) => json!(["1"]),
            None => return request.contains("/referrers/").then(|| respond(client, "400 Bad Request", "")),
        };
        Some(respond(client, "200 OK", &json!({ "name": "hooks/gate", "tags": page }).to_string()))
    });
    world.configure(&(pinned(&address(&front), &gate(1)) + &signer.line())).hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);
}

#[test]
fn an_altered_blob_is_named_so_by_a_registry_without_ranges() {
    let registry = Registry::start();
    registry.publish("1", &gate(1));
    fs::write(registry.stored(&Digest::of(&gate(1))), gate(2)).unwrap();
    let front = registry.behind(|request, _| {
        *request = request.replace("\r\nrange:", "\r\nignored:");
        None
    });
    assert_not_added(&World::with_empty_cache(), &[&address(&front)], "the blob was altered");
}

#[test]
fn a_push_needs_no_chunks_and_a_denied_one_names_the_login() {
    let (registry, world) = (Registry::start(), World::new());
    world.write("gate.wasm", gate(1));
    let front = registry.behind(|request, client| match request {
        _ if request.starts_with("PATCH") => Some(respond(client, "416 Range Not Satisfiable", "")),
        _ if request.starts_with("POST /v2/theirs/") => {
            Some(respond(client, "403 Forbidden", r#"{"errors": [{"code": "DENIED"}]}"#))
        }
        _ => None,
    });
    world.hookcell(&["push", "gate.wasm", &address(&front)]).assert_success();
    world.hookcell(&["push", "gate.wasm", &address(&front).replace("hooks", "theirs")]).assert_error("docker login");
}

#[test]
fn a_token_server_that_is_down_is_not_taken_for_a_missing_login() {
    let challenge = challenge(&HttpServer::start(|_, _| Ok(())));
    let server = HttpServer::start(move |_, client| respond(client, &challenge, ""));
    assert_not_added(&World::with_empty_cache(), &[&address(&server)], "does not answer");
}

#[test]
fn the_token_in_a_blobs_redirect_is_not_shown() {
    let registry = Registry::start();
    registry.publish("1", &gate(1));
    let store = HttpServer::start(|_, client| respond(client, "503 Service Unavailable", "busy"));
    let redirect = format!("307 Temporary Redirect\r\nlocation: {}", store.url("/blob?signature=hunter2"));
    let front =
        registry.behind(move |request, client| request.contains("/blobs/").then(|| respond(client, &redirect, "")));
    let reply = World::new().hookcell(&["inspect", &address(&front)]);
    reply.assert_error("the registry answers 503: busy");
    assert!(!reply.stderr.contains("hunter2"), "{reply:?}");
}

#[test]
fn an_upload_goes_to_a_location_that_is_relative_in_any_way() {
    for (location, path) in [
        ("session?state=a%3D", "/v2/hooks/gate/blobs/uploads/session?state=a%3D&digest=sha256"),
        ("../session", "/v2/hooks/gate/blobs/session?digest=sha256"),
        ("/session", "/session?digest=sha256"),
    ] {
        let server = HttpServer::start(move |request, client| match request {
            _ if request.starts_with("POST") => respond(client, &format!("202 Accepted\r\nlocation: {location}"), ""),
            _ => respond(client, "201 Created", ""),
        });
        let world = World::new();
        world.write("gate.wasm", gate(1));
        world.hookcell(&["push", "gate.wasm", &address(&server)]).assert_success();
        assert_eq!(count(&server, &format!("PUT {path}")), 2);
    }
}

#[test]
fn a_signature_is_found_through_links_to_later_pages_with_few_downloads_of_manifests() {
    let (registry, signer, world) = (Registry::start(), Signer::new(), World::new());
    let reference = registry.publish("old", &gate(1));
    signer.sign(&[&reference]);
    registry.publish("1", &gate(2));
    let digest = reference.split_once('@').unwrap().1.to_string();
    let index = oras(&world, &["manifest", "fetch", &registry.reference(&digest.replace(':', "-"))]).stdout;
    let unsigned: Vec<_> = (0..50).map(|number| format!("v{number}")).collect();
    let front = registry.behind(move |request, client| {
        let (status, body) = match request.split(' ').nth(1).unwrap().trim_start_matches("/v2/hooks/gate") {
            "/tags/list" => ("\r\nlink: <list?page=2>; rel=\"next\"", json!({ "tags": ["1"] })),
            "/tags/list?page=2" => ("\r\nlink: <list>; rel=prev, <?page=3>; rel=next", json!({ "tags": ["old"] })),
            "/tags/list?page=3" => ("", json!({ "tags": unsigned })),
            "/referrers/second" => return Some(respond(client, "200 OK", &index)),
            path if path.ends_with(&format!("referrers/{digest}")) => {
                ("\r\nlink: </v2/hooks/gate/referrers/second>; rel=\"next\"", json!({ "manifests": [] }))
            }
            path if path.starts_with("/referrers/") => ("", json!({ "manifests": null })),
            path if path.starts_with("/manifests/v") => {
                *request = request.replacen(path, "/manifests/1", 1);
                return None;
            }
            _ => return None,
        };
        Some(respond(client, &format!("200 OK{status}"), &body.to_string()))
    });
    world.configure(&(pinned(&address(&front), &gate(1)) + &signer.line())).hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);
    // The tag's, the one that `push` would have made, the plugin's, its bundle's and the `.sig` tag's.
    assert_eq!(count(&front, "GET /v2/hooks/gate/manifests/"), 5);
}

#[test]
fn no_tags_are_searched_for_a_plugin_that_push_published() {
    let (registry, signer, world) = (Registry::start(), Signer::new(), World::new());
    world.write("gate.wasm", gate(1));
    let pushed = world.hookcell(&["push", "gate.wasm", &registry.address("1"), "--json"]).json();
    signer.sign(&[pushed["reference"].as_str().unwrap()]);
    registry.publish("1", &gate(2));
    let front = registry.behind(|_, _| None);
    world.configure(&(pinned(&address(&front), &gate(1)) + &signer.line())).hookcell(&["install"]).assert_success();
    assert_eq!(count(&front, "/tags/list"), 0);
}

#[test]
fn pages_and_redirects_without_end_are_given_up() {
    let (registry, signer) = (Registry::start(), Signer::new());
    registry.publish("1", &gate(1));
    for (status, cause) in [
        ("200 OK\r\nlink: <?again>; rel=\"next\"", "more than 100 pages"),
        ("302 Found\r\nlocation: ?again", "redirects more than 10 times"),
    ] {
        let front = registry
            .behind(move |request, client| request.contains("/referrers/").then(|| respond(client, status, "{}")));
        assert_not_added(&World::with_empty_cache(), &[&address(&front), "--key", &signer.key()], cause);
    }
}
