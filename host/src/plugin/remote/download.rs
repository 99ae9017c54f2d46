//! Taking in a server's answer, up to a limit.

use std::error::Error as _;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Response;

use crate::model::Size;

pub const CONNECT_TIME: Duration = Duration::from_secs(15);
/// How long a server may send nothing.
pub const SILENCE: Duration = Duration::from_secs(30);
pub const USER_AGENT: &str = concat!("hookcell/", env!("CARGO_PKG_VERSION"));

/// A bar that is shown only on a terminal, and gone when it is dropped.
pub fn progress(verb: &'static str, size: Option<u64>) -> ProgressBar {
    let shape = if size.is_some() { "{msg} {bar:30} {bytes} of {total_bytes}" } else { "{msg} {bytes}" };
    let style = ProgressStyle::with_template(shape).expect("the template is valid");
    ProgressBar::new(size.unwrap_or_default())
        .with_style(style)
        .with_message(verb)
        .with_finish(ProgressFinish::AndClear)
}

/// The error with no address in it. An address may hold a token, and so may the one that it redirects to.
pub fn without_addresses(error: reqwest::Error) -> Error {
    let error = error.without_url();
    match error.source().and_then(|cause| cause.downcast_ref::<reqwest::Error>()) {
        Some(cause) if error.is_redirect() && cause.is_builder() => anyhow!("it redirects to other than HTTPS"),
        _ => error.into(),
    }
}

pub fn ensure_within(size: u64, max_bytes: u64) -> Result<()> {
    ensure!(size <= max_bytes, "it is larger than the limit of {}", Size(max_bytes));
    Ok(())
}

/// All of an answer's body. `size` is what is expected if the answer announces none.
pub async fn body(mut response: Response, size: Option<u64>, max_bytes: u64) -> Result<Vec<u8>> {
    let size = response.content_length().or(size);
    ensure_within(size.unwrap_or_default(), max_bytes)?;
    let progress = progress("Fetching", size);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(without_addresses).transpose() {
        let chunk = chunk.with_context(|| format!("the download was cut off after {} bytes", body.len()))?;
        ensure_within((body.len() + chunk.len()) as u64, max_bytes)?;
        body.extend_from_slice(&chunk);
        progress.set_position(body.len() as u64);
    }
    Ok(body)
}
