//! One entry of the `http` grant, with its secrets filled in from our environment.

use anyhow::{Context, Result};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use crate::capability::Environment;
use crate::model::HttpGrant;
use crate::model::urls::covers;

#[derive(Clone)]
pub struct Prefix {
    pub url: Url,
    /// Whether the plugin may not learn the URL.
    pub is_secret: bool,
    pub headers: HeaderMap,
    pub may_be_private: bool,
    pub secrets: Secrets,
}

impl Prefix {
    pub fn new(grant: &HttpGrant, environment: &Environment) -> Result<Self> {
        let mut secrets = Secrets::default();
        let url = secrets.url_of(grant, environment)?;
        let mut headers = HeaderMap::new();
        for (name, value) in &grant.headers {
            let value = HeaderValue::try_from(secrets.expand(value, environment)?);
            headers.insert(
                HeaderName::try_from(name)?,
                value.with_context(|| format!("the header `{name}` is not valid"))?,
            );
        }
        Ok(Self { url, is_secret: grant.is_secret(), headers, may_be_private: grant.private, secrets })
    }
}

/// The narrowest of `grants` that covers `url`.
pub fn covering<'a>(
    grants: impl Iterator<Item = &'a HttpGrant>,
    environment: &Environment,
    url: &Url,
) -> Option<&'a HttpGrant> {
    let prefixes = grants.filter_map(|grant| Some((grant, Secrets::default().url_of(grant, environment).ok()?)));
    let covering = prefixes.filter(|(_, prefix)| covers(prefix, url));
    covering.max_by_key(|(_, prefix)| prefix.as_str().len()).map(|(grant, _)| grant)
}

/// The values that came from our environment, which are masked in whatever goes back to the plugin.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn hide(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for secret in &self.0 {
            for at in memchr::memmem::find_iter(&bytes, secret).collect::<Vec<_>>() {
                bytes[at..at + secret.len()].fill(b'*');
            }
        }
        bytes
    }

    pub fn hide_in_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.hide(text.into())).into()
    }

    fn url_of(&mut self, grant: &HttpGrant, environment: &Environment) -> Result<Url> {
        let url = Url::parse(&self.expand(&grant.url, environment)?)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.with_context(|| format!("`{}` in the `http` grant is not an http or https URL", grant.url))?;
        if grant.is_secret() {
            // An error, ours or the server's, tends to repeat one part alone.
            let parts = [url.domain(), Some(url.path()), url.query()].into_iter().flatten();
            self.0.extend(parts.filter(|part| part.len() > 8 && !grant.url.contains(part)).map(String::from));
        }
        Ok(url)
    }

    fn expand(&mut self, mut written: &str, environment: &Environment) -> Result<String> {
        let mut expanded = String::new();
        while let Some((before, rest)) = written.split_once("${")
            && let Some((name, after)) = rest.split_once('}')
        {
            // One that was read from a file may still have its line ending.
            let value = environment
                .outside
                .variable(name)
                .map(|value| value.trim().to_string())
                .filter(|value| !value.is_empty());
            let value =
                value.with_context(|| format!("the `http` grant needs the variable {name}, which is not set"))?;
            expanded.extend([before, &value]);
            self.0.push(value);
            written = after;
        }
        Ok(expanded + written)
    }
}
