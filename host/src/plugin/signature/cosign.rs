//! The forms in which cosign writes a signature.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PublicKey;
use crate::model::{Digest, text};
use crate::plugin::artifact;

/// What the output of `cosign sign-blob` is called, after the name of the plugin that it lies beside.
pub const FILE_ENDINGS: [&str; 3] = [".sigstore.json", ".bundle", ".sig"];
/// Real signatures take a few kilobytes.
pub const MAX_BYTES: u64 = 256 << 10;

const IN_TOTO: &str = "application/vnd.in-toto+json";
/// Any other statement is an attestation, such as a scan's findings, and does not vouch for its subject.
pub const SIGNS_SUBJECT: &str = "https://sigstore.dev/cosign/sign/v1";
const SIGNS_IMAGE: &str = "cosign container image signature";

/// A signature with all that it takes to verify it offline. Nothing in it is trusted until then.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    base64: String,
    signed: Signed,
    /// The registry's manifest. `cosign sign` signs its digest, and it names the plugin's.
    manifest: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Signed {
    Plugin,
    /// An in-toto statement, from a bundle's DSSE envelope.
    Statement(String),
    /// A "simple signing" payload, from a `.sig` tag.
    Payload(String),
}

/// What a signature shows, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Proof {
    Nothing,
    /// The key made it, but for something else.
    OtherBytes,
    Valid,
}

impl Signature {
    /// Reads a Sigstore bundle, cosign's older bundle or a bare signature.
    pub fn parse(file: &[u8], manifest: Option<&str>) -> Result<Self> {
        let (base64, signed) = read_any_form(file).context("it is not a signature or bundle as cosign writes them")?;
        Ok(Self { base64, signed, manifest: manifest.map(String::from) })
    }

    pub fn of_payload(base64: &str, payload: Vec<u8>, manifest: &str) -> Result<Self> {
        let signed = Signed::Payload(String::from_utf8(payload)?);
        Ok(Self { base64: base64.into(), signed, manifest: Some(manifest.into()) })
    }

    /// The digest of the registry's manifest that it came with, if that holds `plugin`.
    pub fn manifest_of(&self, plugin: &Digest) -> Option<Digest> {
        let manifest = self.manifest.as_deref().filter(|manifest| artifact::holds(manifest, plugin))?;
        Some(Digest::of(manifest.as_bytes()))
    }

    /// `digest` is that of `wasm`.
    pub(super) fn examine(&self, key: &PublicKey, wasm: &[u8], digest: &Digest) -> Proof {
        let verifies = |message: &[u8]| decode(&self.base64).is_some_and(|it| key.verifies(message, &it));
        let subjects = match &self.signed {
            Signed::Plugin if verifies(wasm) => return Proof::Valid,
            Signed::Statement(statement) if verifies(enveloped(statement).as_bytes()) => subjects_of(statement),
            Signed::Payload(payload) if verifies(payload.as_bytes()) => image_of(payload).map(|image| vec![image]),
            _ => None,
        };
        let manifest = self.manifest_of(digest);
        match subjects {
            Some(subjects) if subjects.iter().any(|it| it == digest || Some(it) == manifest.as_ref()) => Proof::Valid,
            Some(_) => Proof::OtherBytes,
            None => Proof::Nothing,
        }
    }
}

/// The signature in base64, and what it is said to sign.
fn read_any_form(file: &[u8]) -> Option<(String, Signed)> {
    let text = text::without_bom(str::from_utf8(file).ok()?).trim();
    let Ok(bundle @ Value::Object(_)) = serde_json::from_str(text) else {
        return decode(text).map(|_| (text.to_string(), Signed::Plugin));
    };
    let at = |pointer| bundle.pointer(pointer).and_then(Value::as_str);
    if let Some(signature) = at("/messageSignature/signature").or(at("/base64Signature")) {
        return Some((signature.into(), Signed::Plugin));
    }
    if at("/dsseEnvelope/payloadType") != Some(IN_TOTO) {
        return None;
    }
    let statement = String::from_utf8(decode(at("/dsseEnvelope/payload")?)?).ok()?;
    Some((at("/dsseEnvelope/signatures/0/sig")?.into(), Signed::Statement(statement)))
}

fn decode(base64: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(base64).ok().filter(|bytes| !bytes.is_empty())
}

/// DSSE's pre-authentication encoding, which is what the key signs.
fn enveloped(statement: &str) -> String {
    format!("DSSEv1 {} {IN_TOTO} {} {statement}", IN_TOTO.len(), statement.len())
}

fn subjects_of(statement: &str) -> Option<Vec<Digest>> {
    let statement = serde_json::from_str::<Value>(statement).ok().filter(|it| it["predicateType"] == SIGNS_SUBJECT)?;
    let subjects = statement["subject"].as_array()?.iter();
    Some(subjects.filter_map(|subject| Digest::deserialize(&subject["digest"]["sha256"]).ok()).collect())
}

fn image_of(payload: &str) -> Option<Digest> {
    let payload = serde_json::from_str::<Value>(payload).ok().filter(|it| it["critical"]["type"] == SIGNS_IMAGE)?;
    // cosign ignores this key's case, and its spec and its output differ in it.
    let mut image = payload["critical"]["image"].as_object()?.iter();
    Digest::deserialize(image.find(|(key, _)| key.eq_ignore_ascii_case("docker-manifest-digest"))?.1).ok()
}
