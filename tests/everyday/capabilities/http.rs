use crate::harness::servers::{HttpServer, flood, hang, respond};
use crate::harness::{World, assert_contains, events};

fn grant(url: &str) -> String {
    format!("grant.http = ['{url}']")
}

fn echo() -> HttpServer {
    HttpServer::start(|request, stream| respond(stream, "404 Not Found", request))
}

/// Answers `/STATUS?LOCATION` with that redirect, and echoes all else.
fn redirector() -> HttpServer {
    HttpServer::start(|request, stream| match request.split(' ').nth(1).unwrap()[1..].split_once('?') {
        Some((status, location)) => respond(stream, &format!("{status} Moved\r\nlocation: {location}"), ""),
        None => respond(stream, "200 OK", request),
    })
}

#[test]
fn a_request_under_the_prefix_arrives_whole_and_no_other_is_sent() {
    let (server, other) = (echo(), echo());
    let [sent, refused @ ..] = World::new().calls(
        &grant(&server.url("/team")),
        &[],
        [
            &["http", "POST", &server.url("/team/a?b=1"), "X-Kind", "test"],
            &["http", "GET", &server.url("/teams")],
            &["http", "GET", &server.url("/team/../admin")],
            &["http", "GET", &other.url("/team")],
            &["http", "TRACE", &server.url("/team")],
            &["http", "GET", &server.url("/team"), "Host", "other"],
            &["http", "GET", &server.url("/team"), "X-Kind", "a\r\nX-More: b"],
        ],
    );
    for part in ["ok 404 POST /team/a?b=1", "x-kind: test", "payload"] {
        assert_contains(&sent, part);
    }
    assert!(refused.iter().all(|result| result.starts_with("error")), "{refused:?}");
    assert_eq!([server.requests().len(), other.requests().len()], [1, 0]);
}

#[test]
fn redirects_are_followed_only_within_the_grant() {
    let (server, other) = (redirector(), echo());
    let [kept, turned, outside, endless] = World::new().calls(
        &grant(&server.url("/")),
        &[],
        [
            &["http", "POST", &server.url("/307?/next")],
            &["http", "POST", &server.url("/303?/next")],
            &["http", "POST", &server.url(&format!("/307?{}", other.url("/")))],
            &["http", "GET", &server.url(&"/302?".repeat(7))],
        ],
    );
    assert!(kept.starts_with("ok 200 POST /next") && kept.ends_with("payload"), "{kept}");
    assert!(turned.starts_with("ok 200 GET /next") && !turned.contains("payload"), "{turned}");
    assert_contains(&outside, "outside the `http` grant");
    assert_contains(&endless, "redirects more than 5 times");
    assert!(other.requests().is_empty());
}

#[test]
fn a_server_that_floods_or_hangs_is_cut_off() {
    let server = HttpServer::start(|request, stream| match request.starts_with("GET /flood") {
        true => stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").and_then(|()| flood(stream)),
        false => hang(),
    });
    let (world, grant) = (World::new(), grant(&server.url("/")));
    assert_contains(&world.calls(&grant, &[], [&["http", "GET", &server.url("/flood")]])[0], "limits.output");
    world.configure_calls(&format!("{grant}\nlimits.time = '300ms'"), &[&["http", "GET", &server.url("/hang")]]);
    world.run(&events::bash("ls")).assert_blocked("ran out of time");
}

#[test]
fn a_secret_header_goes_to_its_prefix_alone_and_never_back() {
    let (server, other) = (redirector(), echo());
    let grant = format!(
        "grant.http = ['{}', '{}', {{ url = '{}', headers.Authorization = 'Bearer ${{TOKEN}}' }}]",
        other.url("/"),
        server.url("/"),
        server.url("/307"),
    );
    let grant_all = grant.replace(&format!("'{}', {{", server.url("/")), "{").replace("/307", "/");
    let (world, token) = (World::new(), [("TOKEN", "private-value\r\n")]);

    let [echoed] = world.calls(&grant_all, &token, [&["http", "GET", &server.url("/"), "Authorization", "mine"]]);
    assert_contains(&echoed, "authorization: Bearer *************⏎");
    assert_contains(&server.requests()[0], "authorization: Bearer private-value\r\n");
    assert!(!echoed.contains("mine"));

    world.calls(&grant, &token, [&["http", "GET", &server.url(&format!("/307?{}", other.url("/")))]]);
    assert_contains(&server.requests()[1], "private-value");
    assert!(!other.requests()[0].contains("private-value"));

    assert_contains(&world.calls(&grant_all, &[], [&["http", "GET", &server.url("/")]])[0], "TOKEN, which is not set");
}

#[test]
fn a_secret_url_is_neither_shown_nor_open_to_guesses() {
    let server = echo();
    let url = server.url("/services/private-path?key=private-query");
    let [echoed, guessed] =
        World::new().calls(&grant("${URL}"), &[("URL", &url)], [&["http", "POST", "${URL}"], &["http", "POST", &url]]);
    assert!(echoed.starts_with("ok 404 POST ***") && !echoed.contains("private"), "{echoed}");
    assert_contains(&guessed, "to allow it");
    assert_eq!(server.requests().len(), 1);
    assert_contains(&server.requests()[0], "POST /services/private-path?key=private-query");
}

#[test]
fn a_name_leads_to_this_machine_only_if_the_grant_says_so() {
    let (world, server) = (World::new(), HttpServer::saying("hello"));
    world.name_loopback("private-name.test");
    let url = format!("http://private-name.test:{}/", server.port);
    assert_contains(&world.calls(&grant(&url), &[], [&["http", "GET", &url]])[0], "private = true");
    let [secret] = world.calls(&grant("${URL}"), &[("URL", &url)], [&["http", "GET", "${URL}"]]);
    assert!(secret.contains("private = true") && !secret.contains("private-name"), "{secret}");
    assert!(server.requests().is_empty());

    let local = format!("http://localhost:{}/", server.port);
    let grants = format!("grant.http = [{{ url = '{url}', private = true }}, '{local}']");
    assert_eq!(world.calls(&grants, &[], [&["http", "GET", &url], &["http", "GET", &local]]), ["ok 200 hello"; 2]);
}

#[test]
fn a_proxy_carries_all_but_what_is_for_this_machine() {
    let (world, proxy, server) = (World::new(), HttpServer::saying("proxied"), HttpServer::saying("direct"));
    world.name_loopback("hooks.test");
    let (named, local) = (format!("http://hooks.test:{}/", server.port), server.url("/"));
    let grants = format!("grant.http = [{{ url = '{named}', private = true }}, '{local}']");
    let calls: [&[&str]; 2] = [&["http", "GET", &named], &["http", "GET", &local]];
    let variables = [("HTTP_PROXY", &*proxy.url("")), ("NO_PROXY", "hooks.test")];
    assert_eq!(world.calls(&grants, &variables[..1], calls), ["ok 200 proxied", "ok 200 direct"]);
    assert_contains(&proxy.requests()[0], &format!("GET {named}"));
    assert_eq!(world.calls(&grants, &variables, calls), ["ok 200 direct"; 2]);
}
