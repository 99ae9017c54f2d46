use std::io::{self, Write};

use hookcell::model::Digest;
use serde_json::json;

use super::cosign::Signer;
use super::registry::Registry;
use super::{CONFIG, assert_gate_runs, assert_refused, gate};
use crate::harness::events::bash;
use crate::harness::servers::{HttpServer, flood, respond};
use crate::harness::{Reply, World, assert_contains, feed, tools};

pub fn openssl(world: &World, arguments: &[&str]) {
    tools::succeed(world.command("openssl").args(arguments));
}

/// A world with a certificate for `localhost`, which the commands of [`trusting`] accept.
pub fn certified() -> World {
    let world = World::with_empty_cache();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.crt \
        -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
    openssl(&world, &request.split_whitespace().collect::<Vec<_>>());
    world
}

pub fn trusting(world: &World, arguments: &[&str]) -> Reply {
    let mut command = world.hookcell_command(arguments);
    feed(command.env("SSL_CERT_FILE", world.path("tls.crt")), b"")
}

/// Returns the server's origin. `answer` gets each request's path.
pub fn serve(world: &World, answer: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static) -> String {
    let by_path = move |request: &str, stream: &mut dyn Write| answer(request.split(' ').nth(1).unwrap(), stream);
    let server = HttpServer::with_tls(&world.path("tls.crt"), &world.path("tls.key"), by_path);
    format!("https://localhost:{}", server.port)
}

fn send(stream: &mut dyn Write, announced: usize, body: &[u8]) -> io::Result<()> {
    write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {announced}\r\nconnection: close\r\n\r\n")?;
    stream.write_all(body)
}

#[test]
fn a_signed_file_is_fetched_over_tls_through_a_redirect() {
    let (world, signer) = (certified(), Signer::new());
    let bundle = signer.sign_blob(&gate(1), &["--bundle"]);
    let origin = serve(&world, move |path, stream| match path {
        "/gate.wasm?v=1" => respond(stream, "302 Found\r\nlocation: /store/1", ""),
        "/store/1" => send(stream, gate(1).len(), &gate(1)),
        "/gate.wasm.sigstore.json?v=1" => send(stream, bundle.len(), &bundle),
        _ => respond(stream, "404 Not Found", ""),
    });
    let add = ["add", &format!("{origin}/gate.wasm?v=1"), "--key", &signer.key(), "--yes"];
    assert_refused(&world, "certificate", || world.hookcell(&add));
    trusting(&world, &add).assert_success();
    assert_gate_runs(&world);
}

#[test]
fn a_bad_download_is_refused_by_name() {
    let (world, plain) = (certified(), HttpServer::saying(""));
    let downgrade = format!("302 Found\r\nlocation: {}", plain.url("/"));
    let origin = serve(&world, move |path, stream| match path {
        "/changed" => send(stream, gate(2).len(), &gate(2)),
        "/cut" => send(stream, gate(1).len(), &gate(1)[..20]),
        "/huge" => send(stream, 1 << 30, b""),
        "/endless" => write!(stream, "HTTP/1.1 200 OK\r\n\r\n").and_then(|()| flood(stream)),
        "/plain" => respond(stream, &downgrade, ""),
        _ => respond(stream, "404 Not Found", ""),
    });
    let pin = Digest::of(&gate(1)).to_string();
    for (path, cause) in [
        ("changed", "the file has changed"),
        ("cut", "the download was cut off"),
        ("huge", "larger than the limit of 128"),
        ("endless", "larger than the limit of 128"),
        ("plain", "it redirects to other than HTTPS"),
        ("missing", "404 Not Found"),
    ] {
        assert_refused(&world, cause, || {
            trusting(&world, &["add", &format!("{origin}/{path}"), "--sha256", &pin, "-y"])
        });
    }
    assert_eq!(plain.requests(), [""; 0]);
}

#[test]
fn a_credential_in_an_address_is_kept_in_the_config_and_shown_nowhere() {
    let world = certified();
    let origin = serve(&world, |path, stream| match path {
        "/gate?token=hunter2" => send(stream, gate(1).len(), &gate(1)),
        "/gate.sig?token=hunter2" => respond(stream, "200 OK", "?"),
        "/plain?token=hunter2" => respond(stream, "302 Found\r\nlocation: http://localhost/?token=hunter2", ""),
        _ => respond(stream, "404 Not Found", ""),
    });
    let [address, plain, missing] = ["gate", "plain", "missing"].map(|path| format!("{origin}/{path}?token=hunter2"));
    let with_login = address.replace("://", "://me:hunter2@");
    let mut replies = Vec::from(
        [
            &["add", &address, "--key", &Signer::new().key(), "--yes"][..],
            &["add", &plain, "--yes"],
            &["add", &missing, "--yes"],
            &["add", &with_login, "--yes"],
            &["push", &address, &with_login.replace("https", "oci")],
            &["add", &address, "--yes"],
            &["update", "gate", "--to", &missing],
            &["list"],
            &["list", "--json"],
            &["inspect", "gate"],
            &["explain", "--bash", "ls", "--json"],
            &["explain", "--bash", "ls", "--plugin", &address],
        ]
        .map(|arguments| trusting(&world, arguments)),
    );
    assert_contains(&world.read(CONFIG), &address);
    assert_gate_runs(&world);
    world.manage(&format!("policy.sources = ['{missing}']"));
    replies.extend([world.run(&bash("ls")), world.hookcell(&["doctor"]), world.hookcell(&["log", "--json"])]);
    for printed in replies.into_iter().map(|reply| reply.stdout + &reply.stderr) {
        assert!(printed.contains("localhost") && !printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn a_registry_is_reached_over_tls() {
    let world = certified();
    let tls = json!({ "certificate": world.path("tls.crt"), "key": world.path("tls.key") });
    let registry = Registry::configured(|config, _| config["http"]["tls"] = tls);
    let address = registry.address("1");
    world.write("gate.wasm", gate(1));
    assert_refused(&world, "certificate", || world.hookcell(&["push", "gate.wasm", &address]));
    trusting(&world, &["push", "gate.wasm", &address]).assert_success();
    trusting(&world, &["add", &address, "--yes"]).assert_success();
    assert_gate_runs(&world);
}

#[test]
fn a_password_goes_only_to_a_token_server_with_https() {
    let (world, plain) = (certified(), HttpServer::saying(r#"{"token": "issued"}"#));
    let (certificate, key) = (world.path("tls.crt"), world.path("tls.key"));
    let secure = HttpServer::with_tls(&certificate, &key, |_, stream| respond(stream, "200 OK", r#"{"token": "a"}"#));
    for (tokens, realm, is_sent, cause) in [
        (&plain, plain.url("/"), false, "its token server does not use HTTPS"),
        (&secure, format!("https://localhost:{}/", secure.port), true, "refuses the login of `u`"),
    ] {
        let challenge = format!("401 Unauthorized\r\nwww-authenticate: Bearer realm=\"{realm}\"");
        let host = serve(&world, move |_, stream| respond(stream, &challenge, "")).replace("https://", "");
        world.write("~/.docker/config.json", json!({ "auths": { &host: { "auth": "dTpw" } } }).to_string());
        trusting(&world, &["inspect", &format!("oci://{host}/gate:1")]).assert_error(cause);
        assert_eq!(tokens.requests().concat().contains("dTpw"), is_sent);
    }
}
