//! How a registry asks for a login, and the request to its token server that follows.

use http_auth::{ChallengeParser, ChallengeRef};
use indexmap::IndexSet;
use reqwest::header::{CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Request, Response};
use url::{Url, form_urlencoded};

pub enum Challenge {
    /// The registry takes the password itself.
    Basic,
    Bearer(TokenServer),
}

pub struct TokenServer {
    pub realm: Url,
    service: Option<String>,
    scopes: IndexSet<String>,
}

impl Challenge {
    /// What a 401 asks for. A token is to cover `scope` too, as the challenge of `/v2/` names no repository.
    pub fn of(response: &Response, scope: &str) -> Option<Self> {
        let headers = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|it| it.to_str().ok());
        let offered: Vec<_> = headers.flat_map(|header| ChallengeParser::new(header).map_while(Result::ok)).collect();
        let named = |scheme: &str| offered.iter().find(|it| it.scheme.eq_ignore_ascii_case(scheme));
        match named("bearer").and_then(|bearer| TokenServer::of(bearer, response.url(), scope)) {
            Some(server) => Some(Self::Bearer(server)),
            None => named("basic").map(|_| Self::Basic),
        }
    }
}

impl TokenServer {
    fn of(challenge: &ChallengeRef, base: &Url, scope: &str) -> Option<Self> {
        let parameter = |name: &str| {
            let found = challenge.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let asked = parameter("scope").unwrap_or_default();
        let scopes = [scope].into_iter().chain(asked.split_whitespace()).map(String::from).collect();
        Some(Self { realm: base.join(&parameter("realm")?).ok()?, service: parameter("service"), scopes })
    }

    /// Asks for a token, with a password in a header or with no login.
    pub fn request(&self) -> Request {
        let mut url = self.realm.clone();
        url.query_pairs_mut()
            .extend_pairs(self.service.iter().map(|service| ("service", service)))
            .extend_pairs(self.scopes.iter().map(|scope| ("scope", scope)));
        Request::new(Method::GET, url)
    }

    /// Asks for a token in exchange for an identity token, by OAuth 2.
    pub fn exchange(&self, identity_token: &str) -> Request {
        let scopes: Vec<_> = self.scopes.iter().map(String::as_str).collect();
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "refresh_token")
            .append_pair("refresh_token", identity_token)
            .append_pair("client_id", "hookcell")
            .append_pair("service", self.service.as_deref().unwrap_or_default())
            .append_pair("scope", &scopes.join(" "))
            .finish();
        let mut request = Request::new(Method::POST, self.realm.clone());
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        *request.body_mut() = Some(form.into());
        request
    }
}
