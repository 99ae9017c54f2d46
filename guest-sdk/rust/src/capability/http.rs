//! Requests to the URL prefixes of the `http` grant.
//!
//! ```no_run
//! use hookcell_sdk::{http::Request, json};
//!
//! // With `http = ["${CHAT_URL}"]`. A secret URL goes by its text in the grant.
//! Request::post("${CHAT_URL}").json(&json!({ "text": "Done." })).send()?.ok()?;
//! # hookcell_sdk::Result::Ok(())
//! ```

use serde::de::DeserializeOwned;

use serde_json::Value;

use super::call::{CapabilityError, Result, host};
use crate::bindings::hookcell::plugin::http;

#[derive(Clone, Debug)]
#[must_use = "nothing happens until it is sent"]
pub struct Request(http::Request);

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self(http::Request { method: method.into(), url: url.into(), headers: Vec::new(), body: Vec::new() })
    }

    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: &str) -> Self {
        Self::new("POST", url)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.0.headers.push((name.into(), value.into()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.0.body = body.into();
        self
    }

    /// Sets the body and its content type.
    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    /// Follows redirects within the grant. Any status is a [`Response`], and no error.
    pub fn send(self) -> Result<Response> {
        let http::Response { status, headers, body } = host("http", || http::send(&self.0))?;
        Ok(Response { status, headers, body })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    /// This response, or an error with the start of its body if the status is not 2xx.
    pub fn ok(self) -> Result<Self> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(200)]);
        Err(CapabilityError::Failed(format!("the server answered with status {}: {}", self.status, start.trim())))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let unexpected = |error| CapabilityError::Failed(format!("the server's reply is not as expected: {error}"));
        serde_json::from_slice(&self.body).map_err(unexpected)
    }
}
