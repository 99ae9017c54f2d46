//! Comparing URLs, and showing them.

use url::Url;

/// Parsing has folded `..` away. What is refused here besides is what some servers would fold after us.
pub fn covers(prefix: &Url, url: &Url) -> bool {
    let Some(rest) = url.path().strip_prefix(prefix.path()) else { return false };
    let at_boundary = rest.is_empty() || rest.starts_with('/') || prefix.path().ends_with('/');
    let may_climb = ["%2f", "%5c", "%25", "..;", "%2e"].iter().any(|trick| rest.to_ascii_lowercase().contains(trick));
    url.origin() == prefix.origin()
        && (url.username(), url.password()) == (prefix.username(), prefix.password())
        && prefix.query().is_none_or(|query| rest.is_empty() && url.query() == Some(query))
        && at_boundary
        && (!may_climb || prefix.path() == "/")
}

pub fn covers_text(prefix: &str, url: &str) -> bool {
    Url::parse(prefix).is_ok_and(|prefix| Url::parse(url).is_ok_and(|url| covers(&prefix, &url)))
}

/// An address with `…` for its login and its query, either of which may hold a credential. It need not be valid.
pub fn without_secrets(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.into() };
    let (rest, query) = rest.split_once(['?', '#']).map_or((rest, ""), |(rest, _)| (rest, "?…"));
    // To a parser, a backslash ends the host too.
    let authority = &rest[..rest.find(['/', '\\']).unwrap_or(rest.len())];
    let (login, rest) = authority.rfind('@').map_or(("", rest), |at| ("…", &rest[at..]));
    format!("{scheme}://{login}{rest}{query}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_left_out_and_the_host_never_is() {
        assert_eq!(without_secrets("https://me:p@ss@example.com/a?token=b@c"), "https://…@example.com/a?…");
        for plain in ["oci://example.com/a@sha256:00", r"https://example.com\@example.org/a", "./a?b"] {
            assert_eq!(without_secrets(plain), plain);
        }
    }

    #[test]
    fn prefixes_are_compared_parsed() {
        let covers = |url: &str| covers_text("https://example.com/team", url);
        for url in ["https://example.com/team", "https://EXAMPLE.com:443/team/a?b=1", "https://example.com/x/../team/"]
        {
            assert!(covers(url), "{url}");
        }
        for url in [
            "http://example.com/team",
            "https://example.com:444/team",
            "https://example.com.example.org/team",
            "https://example.com@example.org/team",
            "https://user@example.com/team",
            "https://example.com/teams",
            "https://example.com/team/../admin",
            "https://example.com/team/%2e%2e/admin",
            "https://example.com/team/..%2Fadmin",
            "https://example.com/team/..;/admin",
        ] {
            assert!(!covers(url), "{url}");
        }
    }
}
