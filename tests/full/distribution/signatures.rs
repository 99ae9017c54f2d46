use std::fs;

use hookcell::model::Digest;
use serde_json::json;

use super::cosign::{OLDER_FORM, Signer};
use super::registry::{Registry, oras};
use super::{CONFIG, assert_gate_runs, assert_not_added, assert_refused, gate, pinned};
use crate::harness::events::bash;
use crate::harness::{World, assert_contains};

#[test]
fn what_oras_pushes_and_cosign_signs_is_verified_and_runs_offline() {
    let (signer, stranger) = (Signer::new(), Signer::new());
    for form in [&[][..], &[OLDER_FORM]] {
        let (registry, world) = (Registry::start(), World::with_empty_cache());
        let (reference, address) = (registry.publish("1", &gate(1)), registry.address("1"));
        assert_not_added(&world, &[&address, "--key", &signer.key()], "it is not signed");
        signer.sign(&[form, &[&reference]].concat());
        assert_not_added(&world, &[&address, "--key", &stranger.key()], "made with another key");
        let added = world.hookcell(&["add", &address, "--key", &stranger.key(), "--key", &signer.key(), "--yes"]);
        assert_contains(&added.assert_success().stdout, "by the key");

        registry.publish("1", &gate(2));
        assert_refused(&world, "it is not signed", || world.hookcell(&["update", "--yes"]));
        let other_machine = World::with_empty_cache();
        other_machine.configure(&world.read(CONFIG)).hookcell(&["install"]).assert_success();
        drop(registry);
        for world in [world, other_machine] {
            fs::remove_dir_all(world.cache()).unwrap();
            assert_gate_runs(&world);
        }
    }
}

#[test]
fn a_signature_that_was_copied_to_other_bytes_is_refused() {
    let (signer, registry, world) = (Signer::new(), Registry::start(), World::with_empty_cache());
    let signed = registry.publish("good", &gate(1));
    let tag_of = |reference: &str| reference.split_once('@').unwrap().1.replace(':', "-");
    for (version, form, ending) in [(2, &[][..], ""), (3, &[OLDER_FORM], ".sig")] {
        signer.sign(&[form, &[&signed]].concat());
        let other = registry.publish("other", &gate(version));
        oras(&world, &["tag", &registry.reference(&(tag_of(&signed) + ending)), &(tag_of(&other) + ending)]);
        assert_not_added(&world, &[&registry.address("other"), "--key", &signer.key()], "signature is for other bytes");
    }
}

#[test]
fn a_payload_as_in_cosigns_spec_is_verified_among_many_large_signatures() {
    let (signer, registry, world) = (Signer::new(), Registry::start(), World::new());
    let reference = registry.publish("1", &gate(1));
    let digest = reference.split_once('@').unwrap().1;
    let image = json!({ "Docker-manifest-digest": digest });
    let payload = json!({ "critical": { "type": "cosign container image signature", "image": image } });
    signer.world.write("payload.json", payload.to_string());
    signer.sign(&[OLDER_FORM, "--payload", "payload.json", &reference]);

    let tag = registry.reference(&(digest.replace(':', "-") + ".sig"));
    let mut manifest = oras(&world, &["manifest", "fetch", &tag]).json();
    let mut older = manifest["layers"][0].clone();
    older["annotations"] = json!({ "dev.cosignproject.cosign/signature": "AAAA", "chain": "A".repeat(8 << 10) });
    manifest["layers"].as_array_mut().unwrap().splice(..0, vec![older; 40]);
    world.write("many.json", manifest.to_string());
    oras(&world, &["manifest", "push", &tag, "many.json"]);
    world.hookcell(&["add", &registry.address("1"), "--key", &signer.key(), "--yes"]).assert_success();
}

#[test]
fn an_attestation_is_no_signature() {
    let (signer, registry, world) = (Signer::new(), Registry::start(), World::with_empty_cache());
    signer.world.write("scan.json", r#"{"result": "malware"}"#);
    let reference = registry.publish("1", &gate(1));
    signer.with_key("attest", &["--predicate", "scan.json", "--type", "https://example.com/scan", &reference]);
    assert_not_added(&world, &[&registry.address("1"), "--key", &signer.key()], "a signature by the key");
}

#[test]
fn each_form_of_sign_blob_is_verified() {
    let signer = Signer::new();
    for (file, flags) in [
        ("gate.wasm.sigstore.json", &["--bundle"][..]),
        ("gate.wasm.bundle", &[OLDER_FORM, "--bundle"]),
        ("gate.wasm.sig", &[OLDER_FORM, "--output-signature"]),
    ] {
        let world = World::with_empty_cache();
        let signature = String::from_utf8(signer.sign_blob(&gate(1), flags)).unwrap();
        world.write(file, format!("\u{feff}{signature}\r\n"));
        world.write("key.pub", format!("\u{feff}{}", signer.world.read("cosign.pub").replace('\n', "\r\n")));
        world.write("gate.wasm", gate(2));
        assert_not_added(&world, &["gate.wasm", "--key", "key.pub"], "for other bytes");
        world.write("gate.wasm", gate(1));
        world.hookcell(&["add", "gate.wasm", "--key", "key.pub", "--yes"]).assert_success();
        fs::remove_dir_all(&world.project).and_then(|()| fs::create_dir(&world.project)).unwrap();
        assert_gate_runs(&world);
    }
}

#[test]
fn other_kinds_of_key_work_or_are_refused_by_name() {
    for (kind, works) in [
        (&["RSA", "-pkeyopt", "rsa_keygen_bits:2048"][..], true),
        (&["EC", "-pkeyopt", "ec_paramgen_curve:P-384"], true),
        (&["EC", "-pkeyopt", "ec_paramgen_curve:P-521"], false),
        (&["ED25519"], false),
    ] {
        let (signer, world) = (Signer::new(), World::with_empty_cache());
        super::web::openssl(&signer.world, &[&["genpkey", "-out", "own.pem", "-algorithm"], kind].concat());
        signer.cosign(&["import-key-pair", "--key", "own.pem", "--output-key-prefix", "cosign", "--yes"]);
        world.write("gate.wasm", gate(1));
        let add = ["add", "gate.wasm", "--key", &signer.key(), "--signature", "proof", "--yes"];
        if works {
            world.write("proof", signer.sign_blob(&gate(1), &["--bundle"]));
            world.hookcell(&add).assert_success();
        } else {
            world.hookcell(&add).assert_error("not an ECDSA P-256, ECDSA P-384 or RSA key");
            assert_not_added(&world, &["gate.wasm", "--key", &signer.key().replace(".pub", ".key")], "a private key");
        }
    }
}

#[test]
fn the_policys_signers_bind_every_call_and_no_hook_can_name_its_own_instead() {
    let (team, stranger, registry, world) =
        (Signer::new(), Signer::new(), Registry::start(), World::with_empty_cache());
    let (reference, address) = (registry.publish("1", &gate(1)), registry.address("1"));
    stranger.sign(&[&reference]);
    world.configure(&(pinned(&address, &gate(1)) + &stranger.line())).hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);

    world.manage("policy.signers = ['team.pub']");
    fs::copy(team.key(), world.etc().join("hookcell/team.pub")).unwrap();
    world.run(&bash("ls")).assert_blocked("`policy.signers`");
    world.write("loose.wasm", gate(2));
    world.run_with(&["loose.wasm"], &bash("ls")).assert_blocked("it is not signed");
    assert_not_added(&world, &[&address, "--name", "again", "--key", &stranger.key()], "`policy.signers`");

    team.sign(&[&reference]);
    world.hookcell(&["install"]).assert_success();
    assert_gate_runs(&world);
    let added = world.hookcell(&["add", &address, "--name", "again", "--key", &team.key(), "--monitor", "--yes"]);
    assert_eq!(added.assert_success().stdout.matches("by the key").count(), 1);
    // A warm call reads no signature, and so does no public-key operation.
    fs::remove_file(world.path(&format!("~/.local/share/hookcell/plugins/{}.signatures.json", Digest::of(&gate(1)))))
        .unwrap();
    assert_gate_runs(&world);
    world.manage(&format!("[policy]\n{}", Signer::new().line())).run(&bash("ls")).assert_blocked("`policy.signers`");
}
