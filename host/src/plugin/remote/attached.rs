//! The signatures that `cosign sign` attaches to a manifest.

use anyhow::{Context, Result};
use oci_client::manifest::{ImageIndexEntry, OciDescriptor};

use super::registry::Registry;
use crate::model::Digest;
use crate::plugin::artifact;
use crate::plugin::signature::{self, Evidence, SIGNS_SUBJECT, Signature};

const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
/// What cosign's fallback index gives as a bundle's type.
const EMPTY_TYPE: &str = "application/vnd.oci.empty.v1+json";
const PREDICATE_ANNOTATION: &str = "dev.sigstore.bundle.predicateType";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// How many signatures of each form are fetched. Every one costs a request or two.
const MAX_SIGNATURES: usize = 32;

pub async fn signatures(registry: &Registry, manifests: &[String]) -> Evidence {
    let mut evidence = Evidence::default();
    for manifest in manifests {
        let as_bundles = bundles(registry, manifest, &mut evidence).await;
        let as_payloads = payloads(registry, manifest, &mut evidence).await;
        for error in [as_bundles, as_payloads].into_iter().filter_map(Result::err) {
            evidence.add(Err(error.context("its signatures cannot be fetched")));
        }
    }
    evidence
}

/// Sigstore bundles, which are attached as referrers.
async fn bundles(registry: &Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    let referrers = registry.referrers(&Digest::of(manifest.as_bytes())).await?.into_iter().filter(may_sign);
    for referrer in referrers.filter_map(|entry| Digest::try_from(entry.digest).ok()).take(MAX_SIGNATURES) {
        let attached = registry.manifest(&registry.at(&referrer)).await?;
        let layers = attached.and_then(|attached| artifact::layers(&attached).ok()).unwrap_or_default();
        if let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE_TYPE)) {
            evidence.add(fetch(registry, layer).await.and_then(|it| Signature::parse(&it, Some(manifest))));
        }
    }
    Ok(())
}

/// Scans and attestations pile up beside a signature, and must not crowd it out.
fn may_sign(referrer: &ImageIndexEntry) -> bool {
    let predicate = referrer.annotations.as_ref().and_then(|it| it.get(PREDICATE_ANNOTATION));
    referrer.artifact_type.as_ref().is_none_or(|kind| kind.starts_with(BUNDLE_TYPE) || kind == EMPTY_TYPE)
        && predicate.is_none_or(|predicate| predicate == SIGNS_SUBJECT)
}

/// The older form: a `.sig` tag, with a layer for each signature and the newest last.
async fn payloads(registry: &Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    let tag = registry.tagged(&format!("sha256-{}.sig", Digest::of(manifest.as_bytes())));
    let Some(attached) = registry.manifest(&tag).await? else { return Ok(()) };
    for layer in artifact::layers(&attached)?.iter().rev().take(MAX_SIGNATURES) {
        if let Some(base64) = layer.annotations.as_ref().and_then(|it| it.get(SIGNATURE_ANNOTATION)) {
            evidence.add(fetch(registry, layer).await.and_then(|it| Signature::of_payload(base64, it, manifest)));
        }
    }
    Ok(())
}

async fn fetch(registry: &Registry, layer: &OciDescriptor) -> Result<Vec<u8>> {
    registry.layer(&layer.try_into()?, signature::MAX_BYTES).await.context("a signature cannot be fetched")
}
