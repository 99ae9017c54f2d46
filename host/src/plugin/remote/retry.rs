//! Asks a busy server again, for a limited time.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Request, Response, StatusCode};

use super::download;

/// The pauses between tries, for a server that asks for no longer one.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
/// How long the pauses of one request may take together.
const PATIENCE: Duration = Duration::from_secs(60);

/// The first answer that is not busy, or else the last.
pub async fn send(client: &Client, request: &Request) -> Result<Response> {
    let mut pauses = PAUSES.into_iter();
    let mut patience = PATIENCE;
    loop {
        let copy = request.try_clone().context("the request cannot be repeated")?;
        let response = client.execute(copy).await.map_err(download::without_addresses)?;
        let pause = pauses.next().map(|pause| pause.max(wait_asked_by(&response).unwrap_or_default()));
        match pause {
            Some(pause) if is_busy(response.status()) && pause <= patience => {
                patience -= pause;
                tokio::time::sleep(pause).await;
            }
            _ => return Ok(response),
        }
    }
}

/// Whether the same request may succeed later.
pub fn is_busy(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502 | 503 | 504)
}

/// What to tell a user whose last try has ended in this busy answer.
pub fn advice(response: &Response) -> String {
    match wait_asked_by(response).filter(|wait| !wait.is_zero()) {
        Some(wait) => format!("try again in {}", humantime::format_duration(wait)),
        None => "try again later".into(),
    }
}

fn wait_asked_by(response: &Response) -> Option<Duration> {
    read_wait(response.headers().get(RETRY_AFTER)?.to_str().ok()?, Timestamp::now())
}

/// `Retry-After` is a number of seconds or a date.
fn read_wait(header: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = header.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let until = DateTimeParser::new().parse_timestamp(header).ok()?;
    u64::try_from(until.as_second() - now.as_second()).ok().map(Duration::from_secs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        for (header, seconds) in [
            ("7", Some(7)),
            ("Sun, 01 Mar 2026 12:00:30 GMT", Some(30)),
            ("Sun, 01 Mar 2026 11:00:00 GMT", None),
            ("-1", None),
            ("soon", None),
        ] {
            assert_eq!(read_wait(header, now), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
