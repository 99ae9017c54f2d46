//! Follows a registry's redirects, and keeps each credential with the server that it is for.

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::{AUTHORIZATION, HeaderValue, LOCATION};
use reqwest::{Client, Method, Request, Response, StatusCode};
use url::{Origin, Url};

use super::retry;

const MAX_REDIRECTS: usize = 10;

/// A secret, and the one scheme, host and port that may see it.
pub enum Credential {
    None,
    /// The value of an `Authorization` header.
    Header(Origin, HeaderValue),
    /// The request's body holds it.
    Body(Origin),
}

/// Sends a request to where it leads. `client` must follow no redirect itself.
pub async fn follow(client: &Client, mut request: Request, credential: &Credential) -> Result<Response> {
    for _ in 0..=MAX_REDIRECTS {
        request.headers_mut().remove(AUTHORIZATION);
        match credential {
            Credential::Header(origin, value) if *origin == request.url().origin() => {
                request.headers_mut().insert(AUTHORIZATION, value.clone());
            }
            Credential::Body(origin) => {
                ensure!(*origin == request.url().origin(), "it redirects to another server, which is sent no login");
            }
            Credential::Header(..) | Credential::None => {}
        }
        let response = retry::send(client, &request).await?;
        if !is_redirect_for(request.method(), response.status()) {
            return Ok(response);
        }
        *request.url_mut() = location(&response)?;
    }
    bail!("it redirects more than {MAX_REDIRECTS} times")
}

/// The address in an answer's `Location`, which may be relative to that of its request.
pub fn location(response: &Response) -> Result<Url> {
    let written = response.headers().get(LOCATION).and_then(|it| it.to_str().ok());
    let url = written.and_then(|written| response.url().join(written).ok());
    url.with_context(|| format!("the answer {} has no valid Location", response.status()))
}

/// The older redirects would turn an upload into a GET, whose success says nothing of the upload.
fn is_redirect_for(method: &Method, status: StatusCode) -> bool {
    match status.as_u16() {
        307 | 308 => true,
        301..=303 => method == Method::GET || method == Method::HEAD,
        _ => false,
    }
}
