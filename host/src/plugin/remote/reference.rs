//! Reads `REGISTRY/NAME:TAG@DIGEST`.

use std::fmt;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::model::Digest;

pub const DOCKER_HUB: &str = "docker.io";

pub struct Reference {
    /// A host, which may have a port.
    pub registry: String,
    pub repository: String,
    pub manifest: ManifestName,
}

#[derive(Clone)]
pub enum ManifestName {
    Tag(String),
    Digest(Digest),
}

impl Reference {
    pub fn parse(written: &str) -> Result<Self> {
        // Docker takes a name without a registry for one on Docker Hub, where anyone could claim it.
        let named = written.split_once('/').filter(|(host, _)| *host == "localhost" || host.contains(['.', ':']));
        let (registry, _) = named.context("it names no registry; write oci://REGISTRY/NAME:TAG")?;
        let parts = grammar().captures(written).context("write it as oci://REGISTRY/NAME:TAG, in lower case")?;

        let registry = if registry == "index.docker.io" { DOCKER_HUB } else { registry };
        let mut repository = parts["repository"].to_string();
        if registry == DOCKER_HUB && !repository.contains('/') {
            repository.insert_str(0, "library/");
        }
        let manifest = match (parts.name("digest"), parts.name("tag")) {
            (Some(digest), _) => {
                ensure!(digest.as_str().starts_with("sha256:"), "write its digest as @sha256:…");
                ManifestName::Digest(digest.as_str().to_string().try_into().map_err(anyhow::Error::msg)?)
            }
            (None, Some(tag)) => ManifestName::Tag(tag.as_str().into()),
            (None, None) => ManifestName::Tag("latest".into()),
        };
        Ok(Self { registry: registry.into(), repository, manifest })
    }

    /// Where the registry's API is.
    pub fn host(&self) -> &str {
        if self.registry == DOCKER_HUB { "registry-1.docker.io" } else { &self.registry }
    }
}

impl ManifestName {
    /// `None` if `text` cannot be a tag, and so must not become part of a path.
    pub fn tag(text: &str) -> Option<Self> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let is_tag = !text.is_empty() && !text.starts_with(['.', '-']) && text.chars().all(is_allowed);
        is_tag.then(|| Self::Tag(text.into()))
    }
}

impl fmt::Display for ManifestName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tag(tag) => tag.fmt(formatter),
            Self::Digest(digest) => write!(formatter, "sha256:{digest}"),
        }
    }
}

/// The manifest that an `oci://` address names by its digest.
pub fn manifest_in(address: &str) -> Option<Digest> {
    address.strip_prefix("oci://")?.rsplit_once('@')?.1.to_string().try_into().ok()
}

fn grammar() -> Regex {
    let host = r"[a-zA-Z0-9][a-zA-Z0-9.-]*(:[0-9]+)?";
    let piece = r"[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*";
    let tag = r"\w[\w.-]{0,127}";
    Regex::new(&format!(r"^{host}/(?<repository>{piece}(/{piece})*)(:(?<tag>{tag}))?(@(?<digest>\w+:\w+))?$"))
        .expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_names_its_registry_and_nothing_else() {
        for (written, meant) in [
            ("example.com/a/lint:1", "example.com a/lint 1"),
            ("localhost:5000/lint", "localhost:5000 lint latest"),
            ("docker.io/a/lint", "registry-1.docker.io a/lint latest"),
            ("index.docker.io/lint:V_2", "registry-1.docker.io library/lint V_2"),
        ] {
            let reference = Reference::parse(written).unwrap();
            assert_eq!(format!("{} {} {}", reference.host(), reference.repository, reference.manifest), meant);
        }
        let unnamed = ["lint:1", "team/lint:1", "example.com", "user:password@example.com/lint"];
        let malformed = ["../lint", "Lint", "lint/", "lint:", "lint:1\n", "lint?a=b", "lint@sha256:ab", "a___b"];
        assert!(unnamed.into_iter().all(|it| Reference::parse(it).is_err()));
        for name in malformed {
            assert!(Reference::parse(&format!("example.com/{name}")).is_err(), "{name}");
        }
    }
}
