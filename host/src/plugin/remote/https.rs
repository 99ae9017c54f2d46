//! A plugin on a web server, with the output of `cosign sign-blob` beside it.

use anyhow::{Context, Result, ensure};
use reqwest::{Client, StatusCode};
use url::Url;

use super::download::{self, CONNECT_TIME, SILENCE, USER_AGENT};
use super::retry;
use crate::model::Digest;
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::plugin::signature::{self, Evidence, Signature};

pub async fn pull(address: &str, pin: Option<&Digest>) -> Result<(Vec<u8>, Evidence)> {
    let url = Url::parse(address)?;
    ensure!(url.username().is_empty() && url.password().is_none(), "a login in an address would end up in the config");
    let client = Client::builder().https_only(true).user_agent(USER_AGENT);
    let client = client.connect_timeout(CONNECT_TIME).read_timeout(SILENCE).build()?;
    let wasm = get(&client, url.clone(), MAX_PLUGIN_BYTES).await?;
    if let Some(pin) = pin {
        let digest = Digest::of(&wasm);
        ensure!(digest == *pin, "the file has changed: its sha256 is {digest}, not the pinned {pin}");
    }

    let mut evidence = Evidence::default();
    for ending in signature::FILE_ENDINGS {
        let mut beside = url.clone();
        beside.set_path(&format!("{}{ending}", url.path()));
        let file = get(&client, beside, signature::MAX_BYTES).await;
        if !file.as_ref().is_err_and(is_absent) {
            let signature = file.and_then(|file| Signature::parse(&file, None));
            evidence.add(signature.with_context(|| format!("its `{ending}` file cannot be read")));
        }
    }
    Ok((wasm, evidence))
}

async fn get(client: &Client, url: Url, max_bytes: u64) -> Result<Vec<u8>> {
    let response = retry::send(client, &client.get(url).build().map_err(download::without_addresses)?).await?;
    let status = response.status();
    ensure!(!retry::is_busy(status), "the server answers {status}; {}", retry::advice(&response));
    download::body(response.error_for_status().map_err(download::without_addresses)?, None, max_bytes).await
}

/// Whether the server has no such file. Object stores answer "forbidden" for a name that they do not have.
fn is_absent(error: &anyhow::Error) -> bool {
    let status = error.downcast_ref().and_then(reqwest::Error::status);
    matches!(status, Some(StatusCode::NOT_FOUND | StatusCode::FORBIDDEN))
}
