//! What a registry's failure means, in plain words.

use std::fmt;

use anyhow::{Error, anyhow};
use reqwest::{Response, StatusCode};
use serde::Deserialize;

use super::{download, retry};
use crate::model::text;

const MAX_BODY_BYTES: u64 = 64 << 10;
const MAX_COMPLAINT_BYTES: usize = 500;

pub enum Refusal {
    /// There is no such thing.
    Absent,
    /// A login is missing, or is not good enough.
    Denied,
    Other(Error),
}

/// That a server was still busy at the last try.
#[derive(Debug)]
struct Busy(String);

#[derive(Default, Deserialize)]
struct Complaints {
    errors: Vec<Complaint>,
}

#[derive(Deserialize)]
struct Complaint {
    code: String,
    message: Option<String>,
}

impl Refusal {
    /// Reads an answer of `server` that is no success. Its URL is left out: after a redirect it holds a token.
    pub async fn read(response: Response, server: &str) -> Self {
        let (status, advice) = (response.status(), retry::advice(&response));
        let body = download::body(response, None, MAX_BODY_BYTES).await.unwrap_or_default();
        let Complaints { errors } = serde_json::from_slice(&body).unwrap_or_default();
        let has = |codes: &[&str]| status.is_client_error() && errors.iter().any(|it| codes.contains(&&*it.code));

        let messages: Vec<_> = errors.iter().map(|it| it.message.as_deref().unwrap_or(&it.code)).collect();
        let said = if errors.is_empty() { String::from_utf8_lossy(&body).into() } else { messages.join("; ") };
        let mut said = text::one_line(&said, MAX_COMPLAINT_BYTES);
        if said.is_empty() {
            said = status.canonical_reason().unwrap_or("no reason").into();
        }
        let complaint = format!("{server} answers {}: {said}", status.as_u16());

        if retry::is_busy(status) {
            Self::Other(Error::msg(Busy(format!("{complaint}; {advice}"))))
        } else if status == StatusCode::UNAUTHORIZED || has(&["UNAUTHORIZED", "DENIED"]) {
            Self::Denied
        } else if status == StatusCode::NOT_FOUND || has(&["MANIFEST_UNKNOWN", "BLOB_UNKNOWN", "NAME_UNKNOWN"]) {
            Self::Absent
        } else {
            Self::Other(anyhow!(complaint))
        }
    }
}

impl fmt::Display for Busy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whether the server is down or busy, so that another request would only wait as long again.
pub fn is_unavailable(error: &Error) -> bool {
    error.is::<reqwest::Error>() || error.is::<Busy>()
}
