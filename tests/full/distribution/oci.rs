use std::fs;

use hookcell::model::Digest;
use serde_json::{Value, json};

use super::registry::{Registry, oras};
use super::{CONFIG, assert_gate_runs, assert_not_added, assert_refused, gate, pinned};
use crate::harness::events::bash;
use crate::harness::manifests::{blocker_with, embed, probe_with};
use crate::harness::servers::{HttpServer, flood, respond};
use crate::harness::{World, assert_contains, feed};

#[test]
fn what_we_push_oras_pulls_in_the_wasm_layout() {
    let (registry, world) = (Registry::start(), World::new());
    let wasm = probe_with("name = 'probe'\nversion = '1.2'");
    world.write("built.wasm", &wasm);
    let push = || world.hookcell(&["push", "built.wasm", &registry.address("1"), "--json"]).assert_success().json();
    let pushed = push();
    assert_eq!(push(), pushed, "pushing again must not part a tag from its signatures");
    let reference = pushed["reference"].as_str().unwrap();
    oras(&world, &["pull", reference]);
    assert_eq!(fs::read(world.path("probe.wasm")).unwrap(), wasm);

    let manifest = oras(&world, &["manifest", "fetch", &registry.reference("1")]).json();
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = oras(&world, &["manifest", "fetch-config", reference]).json();
    assert_eq!((&config["architecture"], &config["os"]), (&json!("wasm"), &json!("wasip2")));
    assert_eq!(config["layerDigests"], json!([format!("sha256:{}", Digest::of(&wasm))]));
    assert_contains(&config["component"]["imports"].to_string(), "hookcell:plugin/");
    let inspected = world.hookcell(&["inspect", &format!("oci://{reference}"), "--json"]).json();
    assert_eq!(inspected["manifest"]["version"], "1.2");
}

#[test]
fn a_new_machine_needs_one_command_and_then_works_offline() {
    let (registry, first, second, runner) = (Registry::start(), World::new(), World::new(), World::new());
    registry.publish("1", &gate(1));
    first.hookcell(&["add", &registry.address("1"), "--yes"]).assert_success();
    second.configure(&first.read(CONFIG)).run(&bash("ls")).assert_blocked("is not on this machine");
    second.hookcell(&["install"]).assert_success();
    runner.trust(&first.read(CONFIG));
    drop(registry);
    for world in [first, second, runner] {
        fs::remove_file(world.cache()).unwrap();
        assert_gate_runs(&world);
    }
}

#[test]
fn install_mends_an_altered_copy() {
    let (registry, world) = (Registry::start(), World::new());
    registry.publish("1", &gate(1));
    world.hookcell(&["add", &registry.address("1"), "--yes"]).assert_success();
    world.write(&format!("~/.local/share/hookcell/plugins/{}.wasm", Digest::of(&gate(1))), gate(2));
    world.run(&bash("ls")).assert_blocked("was altered");
    world.hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);
}

#[test]
fn a_moved_tag_gives_the_pinned_bytes_or_nothing() {
    let (registry, early, late) = (Registry::start(), World::new(), World::with_empty_cache());
    registry.publish("1", &gate(1));
    registry.publish("1", &gate(2));
    let config = pinned(&registry.address("1"), &gate(1));
    early.configure(&config).hookcell(&["install"]).assert_success();
    assert_eq!(early.hookcell(&["inspect", "gate", "--json"]).json()["manifest"]["version"], "1");

    fs::remove_file(registry.stored(&Digest::of(&gate(1)))).unwrap();
    late.configure(&config).write("hookcell.toml", &config);
    assert_refused(&late, "the tag has moved", || late.hookcell(&["install"]));
    assert_refused(&late, "the tag has moved", || late.hookcell(&["trust", "--yes"]));

    assert_contains(&early.hookcell(&["update"]).assert_success().stdout, "gate from 1 to 2");
    assert_contains(&early.read(CONFIG), &Digest::of(&gate(2)).to_string());
    assert_gate_runs(&early);
}

#[test]
fn a_projects_moved_tag_needs_a_yes() {
    let (registry, world) = (Registry::start(), World::with_empty_cache());
    registry.publish("1", &gate(1));
    world.trust(&pinned(&registry.address("1"), &gate(1)));
    registry.publish("1", &gate(2));
    assert_refused(&world, "agree with --yes", || world.hookcell(&["update"]));
    world.hookcell(&["update", "--yes"]).assert_success();
    assert_eq!(world.hookcell(&["inspect", "gate", "--json"]).json()["manifest"]["version"], "2");
}

#[test]
fn damaged_content_is_refused_by_name() {
    let (registry, world, wasm) = (Registry::start(), World::with_empty_cache(), gate(1));
    let (reference, address) = (registry.publish("1", &wasm), registry.address("1"));
    fs::write(registry.stored(&Digest::of(&wasm)), gate(2)).unwrap();
    assert_not_added(&world, &[&address], "the blob was altered");
    fs::write(registry.stored(&Digest::of(&wasm)), &wasm[..wasm.len() / 2]).unwrap();
    assert_not_added(&world, &[&address], "the download was cut off");

    let stored = registry.stored(&reference.split_once('@').unwrap().1.to_string().try_into().unwrap());
    let mut manifest: Value = serde_json::from_slice(&fs::read(&stored).unwrap()).unwrap();
    manifest["layers"][0]["size"] = json!(1_u64 << 30);
    fs::write(&stored, manifest.to_string()).unwrap();
    assert_not_added(&world, &[&format!("oci://{reference}")], "its manifest was altered");
    world.write("huge.json", manifest.to_string());
    oras(&world, &["manifest", "push", &registry.reference("huge"), "huge.json"]);
    assert_not_added(&world, &[&registry.address("huge")], "larger than the limit of 128");

    fs::write(registry.stored(&Digest::of(&wasm)), &wasm).unwrap();
    manifest["layers"][0]["size"] = json!(1);
    world.write("short.json", manifest.to_string());
    oras(&world, &["manifest", "push", &registry.reference("short"), "short.json"]);
    assert_not_added(&world, &[&registry.address("short")], "its manifest says 1");
}

#[test]
fn what_is_no_plugin_is_refused_by_name() {
    let (registry, world) = (Registry::start(), World::with_empty_cache());
    world.write("notes.txt", "text");
    oras(&world, &["push", &registry.reference("notes"), "notes.txt"]);
    assert_not_added(&world, &[&registry.address("notes")], "it has no application/wasm layer");
    assert_not_added(&world, &[&registry.address("none")], "no such name or tag");
    assert_not_added(&world, &[&format!("http://{}/gate.wasm", registry.host)], "starts with oci:// or https://");
    assert_not_added(&world, &[&registry.reference("1")], "did you mean oci://");
    let address = registry.address("1");
    assert_refused(&world, "not WebAssembly", || world.hookcell(&["push", "notes.txt", &address]));
}

#[test]
fn an_answer_without_end_is_refused() {
    let server = HttpServer::start(|request, stream| {
        if !request.contains("/manifests/") {
            return respond(stream, "200 OK", "{}");
        }
        write!(stream, "HTTP/1.1 200 OK\r\n\r\n").and_then(|()| flood(stream))
    });
    let address = format!("oci://127.0.0.1:{}/gate:1", server.port);
    assert_not_added(&World::with_empty_cache(), &[&address], "larger than the limit");
}

#[test]
fn a_registry_on_loopback_is_not_reached_through_a_proxy() {
    let (registry, proxy, world) = (Registry::start(), HttpServer::saying(""), World::new());
    registry.publish("1", &gate(1));
    feed(world.hookcell_command(&["inspect", &registry.address("1")]).env("HTTP_PROXY", proxy.url("")), b"")
        .assert_success();
    assert_eq!(proxy.requests(), [""; 0]);
}

#[test]
fn what_the_policy_forbids_is_refused_by_name() {
    let (registry, world) = (Registry::start(), World::with_empty_cache());
    let wasm = blocker_with("name = 'gate'\nversion = '1'\ngrant.read = ['~']");
    registry.publish("1", &wasm);
    let address = registry.address("1");
    for (rule, cause) in [
        (format!("revoked = ['{}']", Digest::of(&wasm)), "is revoked"),
        ("grant.read = ['.']".into(), "more than may be granted"),
        (format!("sources = ['oci://{}/ours/']", registry.host), "not from an allowed source"),
    ] {
        assert_not_added(world.manage(&format!("[policy]\n{rule}")), &[&address], cause);
    }
    world.manage("policy.grant.read = ['.']");
    world.hookcell(&["add", &address, "--yes", "--only-granted", "--grant", "read=."]).assert_success();
}

#[test]
fn a_plugin_keeps_the_manifest_that_earlier_versions_pushed() {
    let (registry, world) = (Registry::start(), World::new());
    let described = embed(b"\0asm\x01\0\0\0".into(), "name = 'gate'\nversion = '1'\ndescription = 'A \"gate\" é'");
    for (wasm, manifest) in [
        (described, "a50919f5545fead339c07716c6a36073da54dc7190618d576d1d2483201c5154"),
        (b"\0asm\x0d\0\x01\0".into(), "ae60830c4047304fee4a5dc64077671a1db81f5c696017bb589ffc694b4530b7"),
    ] {
        world.write("bare.wasm", wasm);
        assert_contains(&world.hookcell(&["push", "bare.wasm", &registry.address("1")]).stdout, manifest);
    }
}
