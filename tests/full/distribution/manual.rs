//! The commands in the manual's pages for teams, with a registry on loopback in place of theirs.

use std::fs;

use hookcell::model::Digest;

use super::cosign::{Signer, program};
use super::gate;
use super::registry::Registry;
use crate::harness::events::bash;
use crate::harness::manual::{blocks_of, type_in};
use crate::harness::{HOOKCELL, assert_contains};

/// The reader is root already, signs offline, and copies the reference that `push` prints.
const STAND_INS: &str = r#"sudo() { "$@"; }
cosign() { COSIGN_PASSWORD= "$COSIGN" "$@" --use-signing-config=false --tlog-upload=false; }
pushed() { hookcell push lint.wasm "oci://$1:1.2" --json | jq -r .reference; }
"#;

#[test]
fn a_plugin_is_published_signed_added_and_staged() {
    let (registry, Signer { world }) = (Registry::start(), Signer::new());
    world.manage("").write("lint.wasm", gate(1));
    let next = blocks_of("docs/distribution.md", "toml")[0].replace("keys/team.pub", "team.pub");
    let next = next.replace("registry.example.com", &registry.host).replace("9f2c…", &Digest::of(&gate(1)).to_string());
    world.write("next.toml", &next);
    fs::copy(world.path("cosign.pub"), world.etc().join("hookcell/team.pub")).unwrap();

    let commands = blocks_of("docs/distribution.md", "sh").concat().replace("registry.example.com", &registry.host);
    let lint = format!("{}/hooks/lint", registry.host);
    let commands = commands.replace(&format!("{lint}@sha256:…"), &format!("$(pushed {lint})"));
    type_in(world.command("bash").env("COSIGN", program()), &format!("{STAND_INS}{commands}"));
    assert_eq!(world.read("~/../etc/hookcell/hookcell.toml"), next);
    world.run(&bash("ls")).assert_blocked("[lint] denied");
}

#[test]
fn a_fleet_is_rolled_out_in_monitor_mode() {
    let (registry, signer) = (Registry::start(), Signer::new());
    signer.sign(&[&registry.publish("1.4", &gate(1))]);
    let config = blocks_of("docs/roll-out.md", "toml")[0].replace("9f2c…", &Digest::of(&gate(1)).to_string());
    let config = config.replace("oci://registry.example.com/hooks/deploy-gate:1.4", &registry.address("1.4"));
    // There is no system log in here.
    let world = signer.world.manage(&config.replace("syslog = true", ""));
    fs::copy(signer.key(), world.etc().join("hookcell/security-team.pub")).unwrap();
    std::os::unix::fs::symlink(HOOKCELL, world.path("hookcell")).unwrap();

    // Only /etc is private, so the binary goes there.
    let commands = blocks_of("docs/roll-out.md", "sh").concat().replace("/usr/local/bin", "/etc/hookcell");
    type_in(&mut world.command("bash"), &format!("HOOKCELL=/etc/hookcell/hookcell\n{commands}"));
    assert_contains(&world.read("~/../etc/claude-code/managed-settings.json"), "allowManagedHooksOnly");
    world.run(&bash("ls")).assert_pass();
    assert_contains(&world.hookcell(&["log", "--would-block"]).stdout, "deploy-gate");
}
