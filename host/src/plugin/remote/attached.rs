//! The signatures that `cosign sign` attaches to a manifest.

use anyhow::{Error, Result, ensure};

use super::reference::ManifestName;
use super::refusal::is_unavailable;
use super::registry::Registry;
use crate::model::Digest;
use crate::plugin::artifact::{self, Descriptor};
use crate::plugin::signature::{self, Evidence, SIGNS_SUBJECT, Signature};

pub const UNFETCHED: &str = "its signatures cannot be fetched";
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
/// What cosign's fallback index gives as a bundle's type.
const EMPTY_TYPE: &str = "application/vnd.oci.empty.v1+json";
const PREDICATE_ANNOTATION: &str = "dev.sigstore.bundle.predicateType";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// How many signatures of each form are fetched. Every one costs a request or two.
const MAX_SIGNATURES: usize = 32;

/// Adds a plugin's manifest and its signatures to `evidence`. It fails only if the registry is unavailable.
pub async fn gather(registry: &mut Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    evidence.manifests.insert(Digest::of(manifest.as_bytes()));
    bundles(registry, manifest, evidence).await.or_else(|error| note(error, evidence))?;
    payloads(registry, manifest, evidence).await.or_else(|error| note(error, evidence))
}

/// Keeps a failure to explain a missing signature with, unless it makes asking on pointless.
pub fn note(error: Error, evidence: &mut Evidence) -> Result<()> {
    if is_unavailable(&error) {
        return Err(error);
    }
    evidence.add(Err(error.context(UNFETCHED)));
    Ok(())
}

/// Scans and attestations pile up beside a signature, and must not crowd it out.
pub fn may_sign(referrer: &Descriptor) -> bool {
    referrer.artifact_type.as_ref().is_none_or(|kind| kind.starts_with(BUNDLE_TYPE) || kind == EMPTY_TYPE)
        && referrer.annotation(PREDICATE_ANNOTATION).is_none_or(|predicate| predicate == SIGNS_SUBJECT)
}

/// Sigstore bundles, which are attached as referrers.
async fn bundles(registry: &mut Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    let referrers = registry.referrers(&Digest::of(manifest.as_bytes())).await?.into_iter().filter(may_sign);
    let referrers: Vec<_> = referrers.filter_map(|entry| Digest::try_from(entry.digest).ok()).collect();
    for referrer in referrers.iter().take(MAX_SIGNATURES) {
        let attached = registry.manifest(&ManifestName::Digest(referrer.clone())).await?;
        let layers = attached.and_then(|attached| artifact::layers(&attached).ok()).unwrap_or_default();
        if let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE_TYPE))
            && let Some(bundle) = fetch(registry, layer, evidence).await?
        {
            evidence.add(Signature::parse(&bundle, Some(manifest)));
        }
    }
    ensure_all_read(referrers.len())
}

/// The older form: a `.sig` tag, with a layer for each signature and the newest last.
async fn payloads(registry: &mut Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    let tag = ManifestName::Tag(format!("sha256-{}.sig", Digest::of(manifest.as_bytes())));
    let Some(attached) = registry.manifest(&tag).await? else { return Ok(()) };
    let layers = artifact::layers(&attached)?;
    for layer in layers.iter().rev().take(MAX_SIGNATURES) {
        if let Some(base64) = layer.annotation(SIGNATURE_ANNOTATION)
            && let Some(payload) = fetch(registry, layer, evidence).await?
        {
            evidence.add(Signature::of_payload(base64, payload, manifest));
        }
    }
    ensure_all_read(layers.len())
}

fn ensure_all_read(count: usize) -> Result<()> {
    ensure!(count <= MAX_SIGNATURES, "there are {count}, of which only {MAX_SIGNATURES} are read");
    Ok(())
}

/// `None` if this one signature is broken, which must not hide the others.
async fn fetch(registry: &mut Registry, layer: &Descriptor, evidence: &mut Evidence) -> Result<Option<Vec<u8>>> {
    let fetched = async { registry.layer(&layer.try_into()?, signature::MAX_BYTES).await }.await;
    fetched.map(Some).or_else(|error| note(error, evidence).map(|()| None))
}
