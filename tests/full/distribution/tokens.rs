//! Challenges and token servers, and where a credential may go.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::gate;
use super::hosted::{address, challenge, count};
use super::logins::with_helper;
use super::registry::Registry;
use crate::harness::servers::{HttpServer, respond};
use crate::harness::{World, assert_contains};

/// A registry that wants a token from `tokens` for each request whose path has `part`.
fn guarded(registry: &Registry, tokens: &HttpServer, part: &'static str) -> HttpServer {
    let challenge = challenge(tokens) + ",service=\"hub\",scope=\"repository:hooks/gate:pull\"";
    registry.behind(move |request, client| {
        let is_refused = request.contains(part) && !request.contains("authorization: Bearer issued");
        is_refused.then(|| respond(client, &challenge, ""))
    })
}

fn logged_in(front: &HttpServer, login: Value) -> World {
    let world = World::new();
    let config = json!({ "auths": { format!("127.0.0.1:{}", front.port): login } });
    world.write("~/.docker/config.json", config.to_string());
    world.write("gate.wasm", gate(1));
    world
}

#[test]
fn a_repository_may_have_a_challenge_of_its_own() {
    let (registry, tokens) = (Registry::start(), HttpServer::saying(r#"{"token": "issued"}"#));
    let front = guarded(&registry, &tokens, "/v2/hooks/");
    let world = logged_in(&front, json!({ "auth": "dTpw" }));
    world.hookcell(&["push", "gate.wasm", &address(&front)]).assert_success();
    world.hookcell(&["inspect", &address(&front)]).assert_success();
    let [for_push, for_pull] = tokens.requests().try_into().unwrap();
    assert_contains(&for_push, "scope=repository%3Ahooks%2Fgate%3Apull%2Cpush");
    assert_contains(&for_pull, "GET /?service=hub&scope=repository%3Ahooks%2Fgate%3Apull ");
    assert_contains(&for_pull, "authorization: Basic dTpw");
}

#[test]
fn an_identity_token_is_exchanged_whether_the_config_or_a_helper_has_it() {
    let (registry, tokens) = (Registry::start(), HttpServer::saying(r#"{"access_token": "issued"}"#));
    registry.publish("1", &gate(1));
    let front = guarded(&registry, &tokens, "/v2/");
    let world = logged_in(&front, json!({ "auth": "MDAwMDo=", "identitytoken": "re+fresh" }));
    world.hookcell(&["inspect", &address(&front)]).assert_success();
    world.write("~/.docker/config.json", json!({ "credsStore": "vault" }).to_string());
    let login = json!({ "Username": "<token>", "Secret": "re+fresh" });
    with_helper(&world, &format!("echo '{login}'"), &["inspect", &address(&front)]).assert_success();
    assert_eq!(count(&tokens, "POST / "), 2);
    for request in tokens.requests() {
        let form = "grant_type=refresh_token&refresh_token=re%2Bfresh&client_id=hookcell&service=hub&scope=repository";
        assert_contains(&request, form);
    }
    assert!(!front.requests().concat().contains("fresh"));
}

#[test]
fn an_expired_token_is_renewed() {
    let (registry, issued) = (Registry::start(), AtomicUsize::new(0));
    registry.publish("1", &gate(1));
    let tokens = HttpServer::start(move |_, client| {
        let token = if issued.fetch_add(1, Ordering::SeqCst) == 0 { "brief" } else { "lasting" };
        respond(client, "200 OK", &json!({ "token": token }).to_string())
    });
    let challenge = challenge(&tokens);
    let front = registry.behind(move |request, client| {
        let wanted = if request.contains("/blobs/") { "Bearer lasting" } else { "Bearer " };
        (!request.contains(wanted)).then(|| respond(client, &challenge, ""))
    });
    World::new().hookcell(&["inspect", &address(&front)]).assert_success();
    assert_eq!(tokens.requests().len(), 2);
}

#[test]
fn a_login_that_was_never_sent_is_not_said_to_be_refused() {
    let front = HttpServer::start(|_, client| respond(client, "401 Unauthorized", ""));
    let world = logged_in(&front, json!({ "auth": "dTpw" }));
    world.hookcell(&["inspect", &address(&front)]).assert_error("has asked for no login");
}

#[test]
fn no_credential_follows_a_blob_an_upload_or_a_challenge_to_another_server() {
    let (registry, tokens) = (Registry::start(), HttpServer::saying(r#"{"token": "issued"}"#));
    registry.publish("1", &gate(1));
    let their_tokens = HttpServer::saying(r#"{"token": "theirs"}"#);
    let their_challenge = challenge(&their_tokens);
    let store = HttpServer::start(move |request, client| match request {
        _ if request.starts_with("GET /first") => respond(client, "302 Found\r\nlocation: /second", ""),
        _ => respond(client, &their_challenge, ""),
    });
    let (challenge, elsewhere) = (challenge(&tokens), format!("\r\nlocation: {}", store.url("/first")));
    let front = registry.behind(move |request, client| match request {
        _ if !request.contains("Bearer issued") => Some(respond(client, &challenge, "")),
        _ if request.starts_with("POST") => Some(respond(client, &format!("202 Accepted{elsewhere}"), "")),
        _ => request.contains("/blobs/").then(|| respond(client, &format!("307 Temporary Redirect{elsewhere}"), "")),
    });
    let world = logged_in(&front, json!({ "auth": "dTpw" }));
    world.hookcell(&["inspect", &address(&front)]).assert_error("another server that wants a login");
    world.hookcell(&["push", "gate.wasm", &address(&front)]).assert_error("another server that wants a login");
    assert_eq!((store.requests().len(), their_tokens.requests().len()), (3, 0));
    assert!(!store.requests().concat().contains("authorization"));
}

#[test]
fn no_login_follows_a_token_servers_redirect() {
    let (registry, elsewhere) = (Registry::start(), HttpServer::saying(r#"{"token": "anonymous"}"#));
    let redirect = format!("307 Temporary Redirect\r\nlocation: {}", elsewhere.url("/"));
    let front = guarded(&registry, &HttpServer::start(move |_, client| respond(client, &redirect, "")), "/v2/");
    for (login, cause) in
        [(json!({ "auth": "dTpw" }), "docker login"), (json!({ "identitytoken": "refresh" }), "is sent no login")]
    {
        logged_in(&front, login).hookcell(&["inspect", &address(&front)]).assert_error(cause);
    }
    let seen = elsewhere.requests().concat();
    assert!(seen.contains("GET / ") && !seen.contains("dTpw") && !seen.contains("refresh"), "{seen}");
}
