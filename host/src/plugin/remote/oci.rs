//! A plugin in a registry.

use anyhow::{Context, Result};

use super::refusal::is_unavailable;
use super::registry::Registry;
use super::session::Purpose;
use super::{Revision, attached, search};
use crate::model::Digest;
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::plugin::artifact::{self, MAX_MANIFEST_BYTES};
use crate::plugin::signature::Evidence;

pub async fn pull(reference: &str, revision: Revision<'_>) -> Result<(Vec<u8>, Evidence)> {
    let mut registry = Registry::open(reference, Purpose::Pull).await?;
    let manifest = registry.manifest(&registry.reference.manifest.clone()).await?;
    let manifest = manifest.context("the registry has no such name or tag");
    let current = manifest.and_then(|manifest| Ok((artifact::plugin_layer(&manifest)?, manifest)));

    // The tag no longer leads to the pinned bytes, which the registry may still have.
    if let Revision::Pinned(pin, keys) = revision
        && !current.as_ref().is_ok_and(|(layer, _)| layer.digest == *pin)
    {
        let wasm = registry.blob(pin, None, MAX_PLUGIN_BYTES).await?.with_context(|| match current {
            Ok((layer, _)) => format!("the tag has moved to {}, and the pinned {pin} is not there", layer.digest),
            Err(error) => format!("{error:#}, and the pinned {pin} is not there"),
        })?;
        let evidence = search::signatures(&mut registry, &wasm, pin, keys).await;
        return Ok((wasm, evidence));
    }

    let (layer, manifest) = current?;
    let wasm = registry.layer(&layer, MAX_PLUGIN_BYTES).await?;
    let mut evidence = Evidence::default();
    if let Err(error) = attached::gather(&mut registry, &manifest, &mut evidence).await {
        evidence.add(Err(error.context(attached::UNFETCHED)));
    }
    Ok((wasm, evidence))
}

/// Those of `digests` that are manifests of `plugin` in the repository of `reference`. One that is found counts
/// for more than a failure to ask about another.
pub async fn manifests_among(reference: &str, plugin: &Digest, digests: &[Digest]) -> Result<Vec<Digest>> {
    let mut registry = Registry::open(reference, Purpose::Pull).await?;
    let mut found = Vec::new();
    let mut trouble = None;
    for digest in digests {
        match is_manifest_of(&mut registry, digest, plugin).await {
            Ok(true) => found.push(digest.clone()),
            Ok(false) => {}
            Err(error) => trouble = Some(error),
        }
        if trouble.as_ref().is_some_and(is_unavailable) {
            break;
        }
    }
    match trouble {
        Some(error) if found.is_empty() => Err(error),
        _ => Ok(found),
    }
}

async fn is_manifest_of(registry: &mut Registry, digest: &Digest, plugin: &Digest) -> Result<bool> {
    // Some registries fail when asked for a manifest by a blob's digest, and others serve manifests as blobs too.
    let manifest = match registry.blob_size(digest).await? {
        Some(size) if size > MAX_MANIFEST_BYTES as u64 => None,
        Some(_) => registry.blob(digest, None, MAX_PLUGIN_BYTES).await?.and_then(|it| String::from_utf8(it).ok()),
        None => registry.manifest_if_there(digest).await?,
    };
    Ok(manifest.is_some_and(|manifest| artifact::holds(&manifest, plugin)))
}
