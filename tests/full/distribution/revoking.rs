//! `policy.revoked` with the digest of a manifest, which is the one that cosign signs.

use std::fs;

use hookcell::model::Digest;

use super::cosign::{OLDER_FORM, Signer};
use super::hosted::address;
use super::registry::Registry;
use super::{assert_gate_runs, assert_not_added, gate, pinned};
use crate::harness::World;
use crate::harness::events::bash;
use crate::harness::servers::respond;

fn revoking(reference: &str) -> String {
    format!("policy.revoked = ['{}']\n", reference.split_once('@').unwrap().1)
}

/// The file that 0.2.0 did not write.
fn manifests_file() -> String {
    format!("plugins/{}.manifests.json", Digest::of(&gate(1)))
}

#[track_caller]
fn assert_revoked(world: &World) {
    world.run(&bash("ls")).assert_blocked("is revoked");
}

#[test]
fn a_revoked_manifest_stops_its_plugin_in_every_layer_and_offline() {
    let (registry, user, project, fleet) = (Registry::start(), World::new(), World::new(), World::new());
    let (reference, other) = (registry.publish("1", &gate(1)), registry.publish("2", &gate(2)));
    let config = pinned(&registry.address("1"), &gate(1));
    user.configure(&config).hookcell(&["install"]).assert_success();
    project.trust(&config);
    fleet.manage(&config).hookcell(&["stage"]).assert_success();
    drop(registry);
    for (world, managed) in [(&user, ""), (&project, ""), (&fleet, &*config)] {
        assert_gate_runs(world.manage(&(revoking(&other) + managed)));
        assert_revoked(world.manage(&(revoking(&reference) + managed)));
    }
    fleet.manage(&revoking(&reference)).write("copy.wasm", gate(1));
    fleet.run_with(&["copy.wasm"], &bash("ls")).assert_blocked("is revoked");
}

#[test]
fn a_signed_plugin_that_0_2_0_pinned_or_staged_is_revoked_by_its_manifest() {
    let signer = Signer::new();
    for form in [&[][..], &[OLDER_FORM]] {
        let (registry, user, fleet) = (Registry::start(), World::new(), World::new());
        let reference = registry.publish("1", &gate(1));
        signer.sign(&[form, &[&reference]].concat());
        let config = pinned(&registry.address("1"), &gate(1));
        user.configure(&config).hookcell(&["install"]).assert_success();
        fleet.manage(&config).hookcell(&["stage"]).assert_success();
        drop(registry);
        fs::remove_file(user.path("~/.local/share/hookcell").join(manifests_file())).unwrap();
        fs::remove_file(fleet.etc().join("hookcell").join(manifests_file())).unwrap();
        assert_revoked(user.manage(&revoking(&reference)));
        assert_revoked(fleet.manage(&(revoking(&reference) + &config)));
    }
}

#[test]
fn the_digest_that_push_prints_revokes_the_plugin_wherever_it_came_from() {
    let (registry, world) = (Registry::start(), World::with_empty_cache());
    world.write("gate.wasm", gate(1));
    let pushed = world.hookcell(&["push", "gate.wasm", &registry.address("1"), "--json"]).json();
    let policy = revoking(pushed["reference"].as_str().unwrap());
    assert_not_added(world.manage(&policy), &["gate.wasm"], "is revoked");
    assert_not_added(&world, &[&registry.address("1")], "is revoked");
    assert_revoked(world.configure("hooks.gate.plugin = '~/project/gate.wasm'"));
}

#[test]
fn the_registry_is_asked_about_a_manifest_that_this_machine_has_not_seen() {
    let (registry, early, fleet) = (Registry::start(), World::with_empty_cache(), World::new());
    let reference = registry.publish("1", &gate(1));
    registry.publish("1", &gate(2));
    let config = pinned(&registry.address("1"), &gate(1));
    early.configure(&config).hookcell(&["install"]).assert_success();
    fleet.manage(&config).hookcell(&["stage"]).assert_success();

    // The list also has the digest of another plugin in this repository, which is no manifest's.
    let policy = revoking(&reference).replace('[', &format!("['{}', ", Digest::of(&gate(2))));
    assert_gate_runs(early.manage(&policy));
    early.hookcell(&["install"]).assert_error("is revoked");
    assert_revoked(&early);
    fleet.manage(&(policy.clone() + &config)).hookcell(&["stage"]).assert_error("is revoked");
    assert!(fleet.etc().join("hookcell").join(manifests_file()).exists());
    assert_revoked(&fleet);

    let late = World::with_empty_cache();
    let pin = Digest::of(&gate(1)).to_string();
    assert_not_added(late.manage(&policy), &[&registry.address("1"), "--sha256", &pin], "is revoked");
    let failing = format!("sha256:{}", Digest::of(&gate(2)));
    let front = registry
        .behind(move |request, client| request.contains(&failing).then(|| respond(client, "400 Bad Request", "")));
    registry.publish("1", &gate(3));
    assert_not_added(&late, &[&address(&front), "--sha256", &pin], "is revoked");
    assert_not_added(&late, &[&address(&front)], "cannot tell whether it is revoked");
    drop(registry);
    assert_not_added(&late, &[&format!("oci://{reference}")], "is revoked");
}

#[test]
fn a_plugin_that_is_here_needs_no_registry_under_a_policy_that_revokes() {
    let (registry, world) = (Registry::start(), World::new());
    registry.publish("1", &gate(1));
    world.manage(&format!("policy.revoked = ['{}']", Digest::of(&gate(2))));
    world.hookcell(&["add", &registry.address("1"), "--yes"]).assert_success();
    drop(registry);
    world.hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);
}
