//! The `http` grant: requests to URL prefixes, with no redirect or name that leads elsewhere.

mod prefix;
mod resolver;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, Method, StatusCode, redirect};
use url::Url;

use self::prefix::Prefix;
use super::bindings::hookcell::plugin::http::{self, Request, Response};
use super::{Error, HostState, failed, process};
use crate::model::{Refused, text};

const MAX_REDIRECTS: usize = 5;
/// Others can open a tunnel, or echo a secret header back.
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
/// These could send a request somewhere else than its URL says, or split it in two.
const RESERVED_HEADERS: [&str; 11] = [
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "upgrade",
    "forwarded",
    "x-forwarded-host",
    "x-original-url",
    "x-rewrite-url",
    "proxy-authorization",
    "accept-encoding",
];

impl http::Host for HostState {
    async fn send(&mut self, mut request: Request) -> Result<Response, Error> {
        let (mut prefix, mut url) = self.granted_url(&request.url)?;
        let act = || format!("{} {}", request.method, request.url);
        if let Some(result) = self.intercept(act, |stand_in| stand_in.send(url.as_str(), &request)) {
            return result;
        }
        let mut secrets = prefix.secrets.clone();
        for _ in 0..=MAX_REDIRECTS {
            let sent = send_once(&prefix, &url, &request).await;
            let sent = sent.with_context(|| format!("no reply from {}", request.url));
            let response = sent.map_err(|error| Error::Failed(secrets.hide_in_text(&format!("{error:#}"))))?;
            let location = response.headers().get(LOCATION).and_then(|value| url.join(value.to_str().ok()?).ok());
            let Some(next) = location.filter(|_| response.status().is_redirection()) else {
                return read(response, &secrets, self.call.budget.output).await.map_err(failed);
            };
            if ![StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&response.status()) {
                (request.method, request.body) = ("GET".into(), Vec::new());
            }
            (prefix, url) = self.granted_redirect(&next, &prefix)?;
            secrets.extend(&prefix.secrets);
        }
        Err(Error::Failed(format!("{} redirects more than {MAX_REDIRECTS} times", request.url)))
    }
}

impl HostState {
    fn granted_url(&mut self, written: &str) -> Result<(Prefix, Url), Error> {
        let grants = &self.call.hook.grants.http;
        // A plugin names a URL that it may not see by the grant's own text.
        if let Some(grant) = grants.iter().find(|grant| grant.url == written) {
            return Prefix::new(grant, &self.call.environment)
                .map(|prefix| (prefix.clone(), prefix.url))
                .map_err(failed);
        }
        // Secret URLs do not count here, or a plugin could guess at them.
        if let Ok(url) = Url::parse(written)
            && let Some(grant) =
                prefix::covering(grants.iter().filter(|it| !it.is_secret()), &self.call.environment, &url)
        {
            return Ok((Prefix::new(grant, &self.call.environment).map_err(failed)?, url));
        }
        Err(self.lacks_grant(Refused::Http, written, &format!("http = [{}]", text::quoted(written))))
    }

    fn granted_redirect(&mut self, url: &Url, from: &Prefix) -> Result<(Prefix, Url), Error> {
        let grants = self.call.hook.grants.http.iter().filter(|grant| from.is_secret || !grant.is_secret());
        if let Some(grant) = prefix::covering(grants, &self.call.environment, url) {
            return Ok((Prefix::new(grant, &self.call.environment).map_err(failed)?, url.clone()));
        }
        // The rest of the URL may repeat a secret.
        let origin = if from.is_secret { "another address".into() } else { url.origin().ascii_serialization() };
        Err(self.refuse(Refused::Http, origin, "the server redirects there, which is outside the `http` grant"))
    }
}

async fn send_once(prefix: &Prefix, url: &Url, request: &Request) -> Result<reqwest::Response> {
    let method = request.method.to_ascii_uppercase();
    ensure!(METHODS.contains(&method.as_str()), "the method must be one of {}", METHODS.join(", "));
    let mut headers = HeaderMap::new();
    for (name, value) in &request.headers {
        let name = HeaderName::try_from(name)?;
        ensure!(!RESERVED_HEADERS.contains(&name.as_str()), "a plugin cannot set the header `{name}`");
        headers.try_append(name, HeaderValue::try_from(value)?)?;
    }
    headers.extend(prefix.headers.clone());

    crate::platform::prepare_network();
    let mut client = Client::builder().redirect(redirect::Policy::none()).user_agent("hookcell");
    // To a proxy, these would mean its own machine.
    if resolver::is_this_machine(url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's roots takes milliseconds.
        client = client.tls_certs_only([]);
        // Over TLS the certificate vouches for whatever address a name leads to.
        if let Some(name) = url.domain().filter(|_| !prefix.may_be_private) {
            client = client.dns_resolver(Arc::new(resolver::PublicOnly(name.into())));
        }
    }
    let builder = client.build()?.request(Method::try_from(&*method)?, url.clone()).headers(headers);
    Ok(builder.body(request.body.clone()).send().await.map_err(reqwest::Error::without_url)?)
}

async fn read(mut response: reqwest::Response, secrets: &prefix::Secrets, max_bytes: usize) -> Result<Response> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        process::check_size(body.len(), max_bytes)?;
    }
    let header = |(name, value): (&HeaderName, &HeaderValue)| {
        (name.to_string(), secrets.hide_in_text(&String::from_utf8_lossy(value.as_bytes())))
    };
    let headers = response.headers().iter().map(header).collect();
    Ok(Response { status: response.status().as_u16(), headers, body: secrets.hide(body) })
}
