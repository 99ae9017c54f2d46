//! Sends events to a webhook or a Unix socket, whose reply may deny.

use hookcell_sdk::http::Request;
use hookcell_sdk::serde_json::Value;
use hookcell_sdk::strings::{map_strings, mask_string};
use hookcell_sdk::{Event, Result, Verdict, serde_json, socket};
use serde::Deserialize;

hookcell_sdk::hook!(forward);

const DEFAULT_URL: &str = "${FORWARD_URL}";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    /// A URL under the `http` grant, or a secret one as the grant writes it.
    url: Option<String>,
    /// A name in the `socket` grant.
    socket: Option<String>,
    send_credentials: bool,
}

/// Where a native hook prints a decision and its reason, at the top or in `hookSpecificOutput`.
const PLACES: [(&str, &str); 3] = [
    ("/permissionDecision", "/permissionDecisionReason"),
    ("/decision/behavior", "/decision/message"),
    ("/decision", "/reason"),
];

fn forward(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let is_url =
        |url: &str| ["http://", "https://", "${"].iter().any(|start| url.to_ascii_lowercase().starts_with(start));
    match (&config.url, &config.socket) {
        (Some(_), Some(_)) => Err(event.config_error("it has both `url` and `socket`; give each a hook of its own")),
        (Some(url), None) if !is_url(url) => Err(event.config_error("`url` must start with https://, http:// or ${")),
        _ => event.excuse_dry_run(send(event, config)),
    }
}

fn send(event: &Event, config: Config) -> Result<Verdict> {
    let json = event.raw(&[]).unwrap_or_default();
    let json = if config.send_credentials { json.as_str().into() } else { map_strings(&json, mask_string)? };
    let line = json.lines().chain(["\n"]).collect::<String>();
    let reply = match config.socket {
        Some(name) => socket::call(&name, line)?,
        None => {
            let request = Request::post(config.url.as_deref().unwrap_or(DEFAULT_URL));
            request.header("content-type", "application/json").body(line).send()?.ok()?.body
        }
    };
    // Many webhooks answer with nothing, or a plain `ok`.
    match String::from_utf8_lossy(&reply).trim_start_matches('\u{feff}').trim_start() {
        json if json.starts_with('{') => {
            judge(&serde_json::from_str(json).map_err(|error| format!("the reply is not as expected: {error}"))?)
        }
        _ => Ok(Verdict::pass()),
    }
}

/// The strictest of the decisions. The server can object, but never approve.
fn judge(reply: &Value) -> Result<Verdict> {
    let mut verdict = reply.get("hookSpecificOutput").map_or_else(|| Ok(Verdict::pass()), judge)?;
    for (decision, reason) in PLACES {
        let is_given = |decision: &&Value| !decision.is_null() && decision.get("behavior").is_none();
        let Some(decision) = reply.pointer(decision).filter(is_given) else { continue };
        let reason = reply.pointer(reason).and_then(Value::as_str).unwrap_or_default();
        match decision.as_str() {
            Some("deny" | "block") => return Ok(Verdict::deny(reason)),
            Some("ask") if verdict.is_pass() => verdict = Verdict::ask(reason),
            Some("ask" | "pass" | "allow" | "approve") => {}
            _ => return Err(format!("the reply's decision is {decision}, and not `deny`, `ask` or `pass`").into()),
        }
    }
    Ok(verdict)
}
