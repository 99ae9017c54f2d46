use serde::Deserialize;

use super::containment;
use crate::model::{Source, urls};
use crate::store::BaseFolders;

/// An `oci://` or `https://` prefix, or a folder. A relative folder starts at the project root.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedSource(String);

impl AllowedSource {
    pub(super) fn shown(&self) -> String {
        urls::without_secrets(&self.0)
    }

    pub(super) fn covers(&self, source: &Source, bases: &BaseFolders) -> bool {
        match (source, self.0.split_once("://")) {
            (Source::File(path), None) => containment::contains(&self.0, path, bases),
            (Source::Remote(address), Some(("oci", prefix))) => {
                address.strip_prefix("oci://").is_some_and(|reference| covers_reference(prefix, reference))
            }
            (Source::Remote(address), Some(_)) => urls::covers_text(&self.0, address),
            _ => false,
        }
    }
}

fn covers_reference(prefix: &str, reference: &str) -> bool {
    let prefix = prefix.trim_end_matches('/');
    // After a registry's name alone, a colon starts a port and not a tag.
    let boundaries: &[char] = if prefix.contains('/') { &['/', ':', '@'] } else { &['/'] };
    let is_plain = |rest: &str| !rest.contains("..") && !rest.contains(['%', '\\']);
    reference.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(boundaries) && is_plain(rest))
}

impl TryFrom<String> for AllowedSource {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_known = match text.split_once("://") {
            Some((scheme, rest)) => matches!(scheme, "oci" | "https" | "http") && !rest.is_empty(),
            None => text.starts_with(['/', '~', '.']),
        };
        if text.starts_with("builtin:") {
            Err(format!("builtins are always allowed; remove `{text}`, or revoke its digest"))
        } else if is_known && !text.contains('*') {
            Ok(Self(text))
        } else {
            let text = urls::without_secrets(&text);
            Err(format!(
                "`{text}` is not a prefix such as \"oci://example.com/team/\", or a folder such as \"./hooks\""
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_prefix_ends_at_a_name() {
        for (prefix, reference, covered) in [
            ("example.com/team/", "example.com/team/lint:1", true),
            ("example.com/team/lint", "example.com/team/lint@sha256:00", true),
            ("example.com", "example.com/lint:1", true),
            ("example.com/team", "example.com/teams/lint:1", false),
            ("example.com/team", "example.com/team/../lint:1", false),
            ("example.com", "example.com:5000/lint:1", false),
            ("example.com", "example.com.example.org/lint:1", false),
        ] {
            assert_eq!(covers_reference(prefix, reference), covered, "{prefix} {reference}");
        }
    }
}
