//! Putting a managed config's plugins in place for every user.

use std::fs;

use hookcell::model::Digest;

use super::cosign::Signer;
use super::registry::Registry;
use super::{assert_gate_runs, gate, pinned};
use crate::harness::{World, assert_contains};

#[test]
fn root_stages_the_next_managed_config_for_every_user() {
    let (registry, world) = (Registry::start(), World::new());
    registry.publish("1", &gate(1));
    let next = pinned(&registry.address("1"), &gate(1));
    world.manage("").write("next.toml", &next);
    assert_contains(&world.hookcell(&["stage", "next.toml"]).assert_success().stdout, "Staged `gate`");
    drop(registry);
    assert!(!world.path("~/.local/share/hookcell/plugins").exists());
    assert_gate_runs(world.manage(&next));
}

#[test]
fn a_managed_install_stages_what_the_managed_config_pins() {
    let (registry, world) = (Registry::start(), World::new());
    registry.publish("1", &gate(1));
    world.manage(&pinned(&registry.address("1"), &gate(1))).administer("install --scope managed");
    let staged = world.etc().join(format!("hookcell/plugins/{}.wasm", Digest::of(&gate(1))));
    assert_eq!(fs::read(staged).unwrap(), gate(1));
}

#[test]
fn stage_refuses_a_config_that_would_block_its_users() {
    let world = World::new();
    let (wasm, empty) = (gate(1), wat::parse_str("(component)").unwrap());
    world.manage("").write("gate.wasm", &wasm);
    world.write("empty.wasm", &empty);
    for (next, cause) in [
        ("policy.signers = ['team.pub']".into(), "there is no key file /etc/hookcell/team.pub"),
        ("hooks.gate.plugin = 'oci://localhost/gate:1'".into(), "is not pinned"),
        ("hooks.gate.plugin = 'gate.wasm'".into(), "/etc/hookcell/gate.wasm"),
        (format!("policy.revoked = ['{}']\n{}", Digest::of(&wasm), pinned("gate.wasm", &wasm)), "is revoked"),
        (pinned("empty.wasm", &empty), "another world"),
    ] {
        world.write("next.toml", next);
        world.hookcell(&["stage", "next.toml"]).assert_error(cause);
    }
}

#[test]
fn stage_takes_keys_from_the_managed_folder_and_nothing_from_the_config_in_force() {
    let (signer, world) = (Signer::new(), World::new());
    let next = pinned("gate.wasm", &gate(1)) + "signers = ['team.pub']";
    world.manage("broken").write("next.toml", &next);
    world.write("gate.wasm", gate(1));
    world.write("gate.wasm.sigstore.json", signer.sign_blob(&gate(1), &["--bundle"]));
    fs::copy(signer.key(), world.etc().join("hookcell/team.pub")).unwrap();
    world.hookcell(&["stage", "next.toml"]).assert_success();
    assert_gate_runs(world.manage(&next));
}
