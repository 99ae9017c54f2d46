//! Reads `REGISTRY/NAME:TAG@DIGEST`, by the grammar of the OCI distribution spec.
//!
//! The client's own parser is avoided. It links the `regex` crate's Unicode tables, which every call would relocate,
//! and it takes a name without a registry for one on Docker Hub, where anyone could claim it.

use anyhow::{Context, Result, ensure};
use oci_client::Reference;
use regex_lite::Regex;

const HOST: &str = r"[a-zA-Z0-9][a-zA-Z0-9.-]*(?::[0-9]+)?";
const COMPONENT: &str = r"[a-z0-9]+(?:(?:\.|_|__|-+)[a-z0-9]+)*";
const TAG: &str = r"\w[\w.-]{0,127}";
const DIGEST: &str = r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}";

pub fn parse(written: &str) -> Result<Reference> {
    let names_registry = |(host, _): (&str, _)| host == "localhost" || host.contains(['.', ':']);
    ensure!(written.split_once('/').is_some_and(names_registry), "it names no registry; write oci://REGISTRY/NAME:TAG");
    let grammar = Regex::new(&format!("^({HOST})/({COMPONENT}(?:/{COMPONENT})*)(?::({TAG}))?(?:@({DIGEST}))?$"))?;
    let parts = grammar.captures(written).context("write it as oci://REGISTRY/NAME:TAG, in lower case")?;
    let (registry, name) = match (&parts[1], &parts[2]) {
        ("docker.io" | "index.docker.io", name) if name.contains('/') => ("docker.io".into(), name.into()),
        ("docker.io" | "index.docker.io", name) => ("docker.io".into(), format!("library/{name}")),
        (registry, name) => (registry.into(), name.into()),
    };
    Ok(match parts.get(4) {
        Some(digest) => Reference::with_digest(registry, name, digest.as_str().into()),
        None => Reference::with_tag(registry, name, parts.get(3).map_or("latest", |tag| tag.as_str()).into()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_means_what_it_does_to_the_client() {
        let by_digest = format!("example.com/lint@sha256:{}", "a".repeat(64));
        let tagged = ["example.com/a/b__c--d.e:V1_.-", "localhost/lint", "127.0.0.1:5000/lint:1", "host:5000/lint"];
        let on_docker_hub = ["docker.io/lint", "docker.io/a/lint:1", "index.docker.io/lint", "index.docker.io/a/lint"];
        for written in tagged.into_iter().chain(on_docker_hub).chain([by_digest.as_str()]) {
            assert_eq!(parse(written).unwrap(), written.parse().unwrap());
        }
        assert_eq!(parse(&by_digest.replace('@', ":1@")).unwrap(), parse(&by_digest).unwrap());
    }

    #[test]
    fn a_reference_names_its_registry_and_nothing_else() {
        let unnamed = ["lint:1", "team/lint:1", "example.com", "user:password@example.com/lint"];
        let malformed =
            ["../lint", "Lint", "lint/", "lint:", "lint:é", "lint:1\n", "lint?a=b", "lint@sha256:ab", "a___b"];
        assert!(unnamed.into_iter().all(|it| parse(it).is_err()));
        assert!(malformed.into_iter().all(|it| parse(&format!("example.com/{it}")).is_err()));
    }
}
