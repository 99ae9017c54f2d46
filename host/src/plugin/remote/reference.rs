//! Reads `REGISTRY/NAME:TAG@DIGEST`.

use anyhow::{Context, Result, ensure};
use oci_client::Reference;

pub fn parse(written: &str) -> Result<Reference> {
    // The client takes a name without a registry for one on Docker Hub, where anyone could claim it.
    let names_registry = |(host, _): (&str, _)| host == "localhost" || host.contains(['.', ':']);
    ensure!(written.split_once('/').is_some_and(names_registry), "it names no registry; write oci://REGISTRY/NAME:TAG");
    written.parse().context("write it as oci://REGISTRY/NAME:TAG, in lower case")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_names_its_registry_and_nothing_else() {
        assert!(["example.com/a/lint:1", "localhost:5000/lint", "docker.io/a/lint"].iter().all(|it| parse(it).is_ok()));
        let unnamed = ["lint:1", "team/lint:1", "example.com", "user:password@example.com/lint"];
        let malformed = ["../lint", "Lint", "lint/", "lint:", "lint:1\n", "lint?a=b", "lint@sha256:ab", "a___b"];
        assert!(unnamed.into_iter().all(|it| parse(it).is_err()));
        for name in malformed {
            assert!(parse(&format!("example.com/{name}")).is_err(), "{name}");
        }
    }
}
