//! The digests by which registries know a plugin. They are those of its manifests, and are what `cosign sign` signs.

use std::fs;

use anyhow::Result;
use indexmap::IndexSet;

use super::artifact::Artifact;
use super::{Candidate, Plugins, Shelf, candidate, remote, shelf};
use crate::model::{Digest, Plugin, Source};
use crate::store::Stamp;

impl Candidate {
    /// The manifests that it was fetched or signed under, and the one that `push` gives it wherever it came from.
    pub fn manifests(&self) -> Vec<Digest> {
        let signed = self.evidence.signatures.iter().filter_map(|it| it.manifest_of(&self.plugin.digest));
        let pushed = Artifact::of(&self.name(), &self.plugin, &self.bytes).ok().map(|artifact| artifact.digest());
        let all: IndexSet<_> = self.evidence.manifests.iter().cloned().chain(signed).chain(pushed).collect();
        all.into_iter().collect()
    }

    /// Asks its registry, if it has one, which of `digests` are manifests of it. Returns whether any is.
    pub fn find_manifests(&mut self, digests: &[Digest]) -> Result<bool> {
        let Source::Remote(address) = &self.source else { return Ok(false) };
        let found = remote::manifests_among(address, &self.plugin.digest, digests)?;
        self.evidence.manifests.extend(found.iter().cloned());
        Ok(!found.is_empty())
    }
}

impl Plugins<'_> {
    /// [`Candidate::manifests`] for a plugin on this machine. It works offline, and a warm call reads no plugin.
    pub fn manifests(&self, source: &Source, plugin: &Plugin) -> Result<Vec<Digest>> {
        if matches!(source, Source::Command(_)) {
            return Ok(Vec::new());
        }
        let digest = &plugin.digest;
        let kept: Vec<_> = shelf::evidence_paths(self.folders, digest).iter().map(|it| fs::metadata(it).ok()).collect();
        let entry = format!("{digest}-{}.manifests", candidate::name_of(source, plugin));
        let lines = Stamp::of(kept.iter().map(Option::as_ref)).cached_text(self.cache, &entry, || {
            anyhow::Ok(self.kept(source, digest)?.manifests().iter().map(|it| format!("{it}\n")).collect())
        })?;
        lines.lines().map(|line| line.to_string().try_into().map_err(anyhow::Error::msg)).collect()
    }

    /// Keeps the manifests that were found for a plugin on this machine: for every user if it is staged and this is root.
    pub fn keep_manifests(&self, candidate: &Candidate) -> Result<()> {
        let digest = &candidate.plugin.digest;
        let keep_on = |shelf: Shelf| shelf.add_manifests(self.folders, digest, &candidate.evidence.manifests);
        if Shelf::Staged.plugin_path(self.folders, digest).exists() && keep_on(Shelf::Staged).is_ok() {
            return Ok(());
        }
        keep_on(Shelf::Own)
    }
}

impl Source {
    /// The manifest that the address names by its digest.
    pub fn manifest(&self) -> Option<Digest> {
        let Self::Remote(address) = self else { return None };
        remote::manifest_in(address)
    }
}
