//! A plugin in a registry.

use anyhow::{Context, Result};
use oci_client::RegistryOperation;

use super::registry::{Registry, is_unanswered};
use super::{Revision, attached};
use crate::model::Digest;
use crate::plugin::signature::Evidence;
use crate::plugin::{MAX_PLUGIN_BYTES, artifact};

const MAX_TAGS_SEARCHED: usize = 500;
const MAX_MANIFESTS: usize = 4;

pub async fn pull(reference: &str, revision: Revision<'_>) -> Result<(Vec<u8>, Evidence)> {
    let registry = Registry::open(reference, RegistryOperation::Pull).await?;
    let manifest = registry.manifest(&registry.reference).await?;
    let layer = manifest.as_deref().context("the registry has no such name or tag").and_then(artifact::plugin_layer);
    let (wasm, manifests) = match revision.pin() {
        // The tag no longer leads to the pinned bytes, which the registry may still have.
        Some(pin) if !layer.as_ref().is_ok_and(|layer| layer.digest == *pin) => {
            let wasm = registry.blob(pin, None, MAX_PLUGIN_BYTES).await?.with_context(|| {
                let now = layer.map_or_else(|it| format!("{it:#}"), |it| format!("the tag has moved to {}", it.digest));
                format!("{now}, and the pinned {pin} is not there")
            })?;
            let is_signed = matches!(revision, Revision::PinnedAndSigned(_));
            (wasm, if is_signed { manifests_of(&registry, pin).await? } else { Vec::new() })
        }
        _ => (registry.layer(&layer?, MAX_PLUGIN_BYTES).await?, Vec::from_iter(manifest)),
    };
    Ok((wasm, attached::signatures(&registry, &manifests).await))
}

/// The manifests that hold a plugin, found through other tags. Those of cosign are named after what they sign.
async fn manifests_of(registry: &Registry, plugin: &Digest) -> Result<Vec<String>> {
    let holds_plugin = |manifest: &str| artifact::plugin_layer(manifest).is_ok_and(|layer| layer.digest == *plugin);
    let mut found = Vec::new();
    for tag in &registry.tags(MAX_TAGS_SEARCHED).await? {
        let signed = tag.strip_prefix("sha256-").and_then(|it| it.trim_end_matches(".sig").to_string().try_into().ok());
        let reference = signed.map_or_else(|| registry.tagged(tag), |digest| registry.at(&digest));
        match registry.manifest(&reference).await {
            Ok(Some(manifest)) if holds_plugin(&manifest) && !found.contains(&manifest) => found.push(manifest),
            Err(error) if is_unanswered(&error) => return Err(error),
            _ => {}
        }
        if found.len() == MAX_MANIFESTS {
            break;
        }
    }
    Ok(found)
}
