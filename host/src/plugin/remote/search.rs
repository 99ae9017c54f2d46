//! Finds the signatures of a pinned plugin whose tag has moved. They hang on its manifest, and a registry cannot be
//! asked which manifests hold a blob.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::attached;
use super::reference::ManifestName;
use super::registry::Registry;
use crate::model::{Digest, Name};
use crate::plugin::artifact::{self, Artifact};
use crate::plugin::signature::{Evidence, RequiredKeys};
use crate::plugin::{describe, section};

/// How many tags of each kind are looked at.
const MAX_TAGS: usize = 500;

struct Search<'a> {
    registry: &'a mut Registry,
    wasm: &'a [u8],
    plugin: &'a Digest,
    keys: &'a RequiredKeys,
    seen: HashSet<Digest>,
    evidence: Evidence,
}

/// The signatures of `wasm`, whose digest is `plugin`. The search ends as soon as they satisfy `keys`.
pub async fn signatures(registry: &mut Registry, wasm: &[u8], plugin: &Digest, keys: &RequiredKeys) -> Evidence {
    let mut search = Search { registry, wasm, plugin, keys, seen: HashSet::new(), evidence: Evidence::default() };
    if let Err(error) = search.run().await {
        search.evidence.add(Err(error.context(attached::UNFETCHED)));
    }
    search.evidence
}

impl Search<'_> {
    /// Looks in the likeliest places first, and downloads only manifests that may be signed.
    async fn run(&mut self) -> Result<()> {
        if let Some(pushed) = self.manifest_from_push() {
            self.look_at(pushed).await?;
        }
        if self.is_done() {
            return Ok(());
        }

        let tags = self.registry.tags().await?;
        // A pin is more often of a late version than of an early one.
        let (cosigns, versions): (Vec<_>, Vec<_>) = tags.iter().rev().partition(|tag| tag.starts_with("sha256-"));
        let signed: Vec<_> = cosigns.into_iter().filter_map(|tag| signed_by_tag(tag)).collect();
        for digest in signed.iter().take(MAX_TAGS) {
            self.look_at(digest.clone()).await?;
            if self.is_done() {
                return Ok(());
            }
        }
        let mut is_whole = signed.len() <= MAX_TAGS && versions.len() <= MAX_TAGS;
        for tag in versions.into_iter().filter_map(|tag| ManifestName::tag(tag)).take(MAX_TAGS) {
            let digest = self.registry.digest_of(&tag).await;
            let Some(digest) = self.noting(digest)? else { continue };
            let referrers = self.registry.listed_referrers(&digest).await;
            let Some(referrers) = self.noting(referrers)? else {
                // Without the referrers API, every signed manifest has one of cosign's tags.
                is_whole = signed.len() <= MAX_TAGS;
                break;
            };
            if referrers.iter().any(attached::may_sign) {
                self.look_at(digest).await?;
            }
            if self.is_done() {
                return Ok(());
            }
        }
        ensure!(is_whole, "its tag has moved, and only {MAX_TAGS} others are searched; name it by @sha256:…");
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.keys.are_met(&self.evidence, self.wasm, self.plugin)
    }

    /// The manifest that the plugin has if `hookcell push` published it.
    fn manifest_from_push(&self) -> Option<Digest> {
        let plugin = describe(self.plugin.clone(), section::manifest(self.wasm).ok()?.unwrap_or_default()).ok()?;
        let last_name = self.registry.reference.repository.rsplit('/').next()?;
        let name = plugin.manifest.as_ref().map_or_else(|| Name::from_lossy(last_name), |it| it.name.clone());
        Some(Artifact::of(&name, &plugin, self.wasm).ok()?.digest())
    }

    async fn look_at(&mut self, digest: Digest) -> Result<()> {
        if !self.seen.insert(digest.clone()) {
            return Ok(());
        }
        let manifest = self.registry.manifest(&ManifestName::Digest(digest)).await;
        match self.noting(manifest)? {
            Some(manifest) if artifact::holds(&manifest, self.plugin) => {
                attached::gather(self.registry, &manifest, &mut self.evidence).await
            }
            _ => Ok(()),
        }
    }

    /// One broken manifest does not end the search.
    fn noting<T>(&mut self, found: Result<Option<T>>) -> Result<Option<T>> {
        found.or_else(|error| attached::note(error, &mut self.evidence).map(|()| None))
    }
}

/// The manifest for which one of cosign's tags may hold signatures.
fn signed_by_tag(tag: &str) -> Option<Digest> {
    tag.strip_prefix("sha256-")?.trim_end_matches(".sig").to_string().try_into().ok()
}
