//! A plugin in a registry, with what `cosign sign` attached to it.

use anyhow::{Context, Result};
use oci_client::manifest::OciDescriptor;

use super::registry::Registry;
use super::{SILENCE, Wanted};
use crate::hook::Digest;
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::plugin::artifact::{self, Blob};
use crate::plugin::signature::{self, Evidence, Signature};

const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
/// Of each kind. Every one costs a request or two.
const MAX_ATTACHMENTS: usize = 32;
const MAX_TAGS_SEARCHED: usize = 500;
const MAX_MANIFESTS: usize = 4;

pub async fn pull(reference: &str, wanted: Wanted<'_>) -> Result<(Vec<u8>, Evidence)> {
    let registry = Registry::open(reference, Some(SILENCE)).await?;
    let manifest = registry.manifest(&registry.reference).await?;
    let layer = manifest.as_deref().context("the registry has no such name or tag").and_then(artifact::plugin_layer);
    let (wasm, manifests) = match wanted.pin().filter(|&pin| !layer.as_ref().is_ok_and(|it| it.digest == *pin)) {
        None => (layer_bytes(&registry, &layer?, MAX_PLUGIN_BYTES).await?, Vec::from_iter(manifest)),
        Some(pin) => {
            let wasm = registry.blob(pin, None, MAX_PLUGIN_BYTES).await?.with_context(|| {
                let now = layer.map_or_else(|error| format!("{error:#}"), |it| format!("it holds {} now", it.digest));
                format!("the tag has moved ({now}), and the registry does not have the pinned {pin}")
            })?;
            let is_signed = matches!(wanted, Wanted::PinnedAndSigned(_));
            (wasm, if is_signed { manifests_of(&registry, pin).await? } else { Vec::new() })
        }
    };
    let mut evidence = Evidence::default();
    for manifest in &manifests {
        let gathered =
            [bundles(&registry, manifest, &mut evidence).await, payloads(&registry, manifest, &mut evidence).await];
        for error in gathered.into_iter().filter_map(Result::err) {
            evidence.add(Err(error.context("its signatures cannot be fetched")));
        }
    }
    Ok((wasm, evidence))
}

async fn layer_bytes(registry: &Registry, layer: &Blob, max_bytes: u64) -> Result<Vec<u8>> {
    let bytes = registry.blob(&layer.digest, Some(layer.size), max_bytes).await?;
    bytes.with_context(|| format!("the registry has lost the blob {}", layer.digest))
}

/// The manifests that hold a plugin, found through other tags. Those of cosign are named after what they sign.
async fn manifests_of(registry: &Registry, plugin: &Digest) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for tag in registry.tags().await?.iter().take(MAX_TAGS_SEARCHED) {
        let signed = tag.strip_prefix("sha256-").and_then(|it| it.trim_end_matches(".sig").to_string().try_into().ok());
        let reference = signed.map_or_else(|| registry.tagged(tag), |digest| registry.at(&digest));
        if let Ok(Some(manifest)) = registry.manifest(&reference).await
            && artifact::plugin_layer(&manifest).is_ok_and(|layer| layer.digest == *plugin)
            && !found.contains(&manifest)
        {
            found.push(manifest);
        }
        if found.len() == MAX_MANIFESTS {
            break;
        }
    }
    Ok(found)
}

/// Sigstore bundles, which are attached as referrers.
async fn bundles(registry: &Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    for referrer in registry.referrers(&Digest::of(manifest.as_bytes())).await?.iter().take(MAX_ATTACHMENTS) {
        let attached = registry.manifest(&registry.at(referrer)).await?;
        let layers = attached.and_then(|attached| artifact::layers(&attached).ok()).unwrap_or_default();
        if let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE_TYPE)) {
            evidence.add(attachment(registry, layer).await.and_then(|it| Signature::parse(&it, Some(manifest))));
        }
    }
    Ok(())
}

/// The older form: a `.sig` tag, with a layer for each signature.
async fn payloads(registry: &Registry, manifest: &str, evidence: &mut Evidence) -> Result<()> {
    let tag = registry.tagged(&format!("sha256-{}.sig", Digest::of(manifest.as_bytes())));
    let Some(attached) = registry.manifest(&tag).await? else { return Ok(()) };
    for layer in artifact::layers(&attached)?.iter().take(MAX_ATTACHMENTS) {
        if let Some(base64) = layer.annotations.as_ref().and_then(|it| it.get(SIGNATURE_ANNOTATION)) {
            evidence.add(attachment(registry, layer).await.and_then(|it| Signature::of_payload(base64, it, manifest)));
        }
    }
    Ok(())
}

async fn attachment(registry: &Registry, layer: &OciDescriptor) -> Result<Vec<u8>> {
    layer_bytes(registry, &layer.try_into()?, signature::MAX_BYTES).await.context("a signature cannot be fetched")
}
