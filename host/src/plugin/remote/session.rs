//! Requests to one registry, which log in when it asks for that.

use std::cell::OnceCell;
use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::HeaderValue;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, Request, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::challenge::{Challenge, TokenServer};
use super::download::{self, CONNECT_TIME, SILENCE, USER_AGENT};
use super::login::Login;
use super::redirects::{self, Credential};
use super::reference::Reference;
use super::refusal::Refusal;
use super::retry;

const MAX_TOKEN_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Pull,
    Push,
}

pub struct Session {
    /// `SCHEME://HOST/v2/`
    pub api: Url,
    client: Client,
    registry: String,
    scope: String,
    /// Looked for at the first challenge, as a public plugin needs no working helper.
    login: OnceCell<Result<Login>>,
    credential: Credential,
    /// What a refusal comes from, given what was last sent.
    if_denied: String,
}

impl Session {
    pub async fn open(reference: &Reference, purpose: Purpose) -> Result<Self> {
        let host = reference.host();
        let mut api = Url::parse(&format!("https://{host}/v2/")).context("its registry's name is no host")?;
        let mut client =
            Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).connect_timeout(CONNECT_TIME);
        // A registry is silent for as long as an upload takes.
        if purpose == Purpose::Pull {
            client = client.read_timeout(SILENCE);
        }
        let plain = Url::parse(&format!("http://{host}/v2/"))?;
        if is_loopback(&plain) && speaks_plain_http(&plain).await {
            // A proxy must not see a password in the clear.
            client = client.no_proxy();
            api = plain;
        }
        let actions = if purpose == Purpose::Push { "pull,push" } else { "pull" };
        let mut session = Self {
            api,
            client: client.build()?,
            registry: reference.registry.clone(),
            scope: format!("repository:{}:{actions}", reference.repository),
            login: OnceCell::new(),
            credential: Credential::None,
            if_denied: "the registry denies access, and has asked for no login".into(),
        };
        session.greet().await?;
        Ok(session)
    }

    /// The registry's answer if that is a success, and `None` if it has no such thing.
    pub async fn ask(&mut self, request: Request) -> Result<Option<Response>> {
        let again = request.try_clone().context("the request cannot be repeated")?;
        let mut response = self.send(request).await?;
        // A repository may have a challenge of its own, and a token may have expired.
        if self.answer_challenge(&response).await? {
            response = self.send(again).await?;
        }
        if response.status().is_success() {
            return Ok(Some(response));
        }
        let is_own = self.is_own(&response);
        match Refusal::read(response, "the registry").await {
            Refusal::Absent => Ok(None),
            Refusal::Denied if is_own => {
                bail!("{0}; run `docker login {1}` or `oras login {1}`", self.if_denied, self.registry)
            }
            Refusal::Denied => bail!("the registry leads to another server that wants a login, and none is sent there"),
            Refusal::Other(error) => Err(error),
        }
    }

    /// Some registries challenge only at `/v2/`, and hide a private repository from a request without a token.
    async fn greet(&mut self) -> Result<()> {
        let response = self.send(Request::new(Method::GET, self.api.clone())).await?;
        self.answer_challenge(&response).await?;
        if retry::is_busy(response.status())
            && let Refusal::Other(error) = Refusal::read(response, "the registry").await
        {
            return Err(error);
        }
        Ok(())
    }

    async fn send(&self, request: Request) -> Result<Response> {
        redirects::follow(&self.client, request, &self.credential).await.context("the registry does not answer")
    }

    fn is_own(&self, response: &Response) -> bool {
        response.url().origin() == self.api.origin()
    }

    /// Whether there is a new credential to try. Only the registry itself may say where its login goes.
    async fn answer_challenge(&mut self, response: &Response) -> Result<bool> {
        if response.status() != StatusCode::UNAUTHORIZED || !self.is_own(response) {
            return Ok(false);
        }
        let Some(challenge) = Challenge::of(response, &self.scope) else {
            return Ok(false);
        };
        let found = self.login.get_or_init(|| Login::find(&self.registry));
        let login = self.login_for(&challenge, found);
        self.if_denied = match &login {
            Ok(Login::Password { user, .. }) => format!("the registry refuses the login of `{user}`"),
            Ok(Login::IdentityToken(_)) => "the registry refuses Docker's identity token".into(),
            Err(cause) => format!("the registry wants a login, and {cause}"),
        };
        let authorization = match (&challenge, login) {
            (Challenge::Bearer(server), login) => self.fetch_token(server, login.ok()).await?,
            (Challenge::Basic, Ok(Login::Password { user, password })) => Some(basic(user, password)?),
            (Challenge::Basic, _) => None,
        };
        let Some(authorization) = authorization else { return Ok(false) };
        self.credential = Credential::Header(self.api.origin(), authorization);
        Ok(true)
    }

    /// The login that may answer `challenge`, or why there is none.
    fn login_for<'a>(&self, challenge: &Challenge, found: &'a Result<Login>) -> Result<&'a Login, String> {
        let login = found.as_ref().map_err(|error| format!("{error:#}"))?;
        match (challenge, login) {
            (Challenge::Basic, Login::IdentityToken(_)) => Err("Docker's is an identity token, not a password".into()),
            (Challenge::Bearer(server), _) if !self.is_private_way_to(&server.realm) => {
                Err("its token server does not use HTTPS, so none is sent".into())
            }
            _ => Ok(login),
        }
    }

    fn is_private_way_to(&self, url: &Url) -> bool {
        url.scheme() == "https" || (self.api.scheme() == "http" && is_loopback(url))
    }

    /// `None` if the server refuses.
    async fn fetch_token(&self, server: &TokenServer, login: Option<&Login>) -> Result<Option<HeaderValue>> {
        let origin = server.realm.origin();
        let (request, credential) = match login {
            Some(Login::Password { user, password }) => {
                (server.request(), Credential::Header(origin, basic(user, password)?))
            }
            Some(Login::IdentityToken(token)) => (server.exchange(token), Credential::Body(origin)),
            None => (server.request(), Credential::None),
        };
        let response = redirects::follow(&self.client, request, &credential).await;
        let response = response.context("the registry's token server does not answer")?;
        let status = response.status();
        if !status.is_success() {
            return match Refusal::read(response, "the registry's token server").await {
                Refusal::Other(error) if retry::is_busy(status) || !status.is_client_error() => Err(error),
                _ => Ok(None),
            };
        }
        let body = download::body(response, None, MAX_TOKEN_BYTES).await.context("cannot read the registry's token")?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let token = ["token", "access_token"].iter().find_map(|key| answer[key].as_str().filter(|it| !it.is_empty()));
        secret_header(&format!("Bearer {}", token.context("the registry's token server gave no token")?)).map(Some)
    }
}

fn basic(user: &str, password: &str) -> Result<HeaderValue> {
    secret_header(&format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
}

fn secret_header(text: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(text).context("the registry's token cannot be sent in a header")?;
    value.set_sensitive(true);
    Ok(value)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A server that wants TLS answers a plain request with 400, or not at all.
async fn speaks_plain_http(api: &Url) -> bool {
    let client = Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]).timeout(CONNECT_TIME);
    let Ok(client) = client.build() else { return false };
    client.get(api.clone()).send().await.is_ok_and(|response| response.status() != StatusCode::BAD_REQUEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls() {
        let is_local = |host| is_loopback(&Url::parse(&format!("http://{host}")).unwrap());
        assert!(["localhost", "localhost:5000", "127.0.0.1:5000"].into_iter().all(is_local));
        assert!(!["localhost.example.com", "127.0.0.1.example.com:80", "10.0.0.1:5000"].into_iter().any(is_local));
    }
}
