//! One repository of an OCI registry, with limits on its answers.

use std::future::{poll_fn, ready};
use std::net::IpAddr;
use std::pin::pin;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt};
use indexmap::IndexSet;
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{DigestError, OciDistributionError as Failure};
use oci_client::manifest::{
    IMAGE_MANIFEST_MEDIA_TYPE, ImageIndexEntry, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciImageIndex,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use regex_lite::Regex;
use reqwest::StatusCode;
use reqwest::header::WWW_AUTHENTICATE;

use super::download::{self, CONNECT_TIME, SILENCE, USER_AGENT};
use super::login::Login;
use super::{reference, refusal};
use crate::model::{Digest, Size};
use crate::platform;
use crate::plugin::artifact::{Artifact, Blob};

const MAX_ANSWER_BYTES: u64 = 64 << 20;

pub struct Registry {
    pub reference: Reference,
    client: Client,
    login: Login,
}

impl Registry {
    /// `written` is `REGISTRY/NAME:TAG` or `REGISTRY/NAME@DIGEST`.
    pub async fn open(written: &str, purpose: RegistryOperation) -> Result<Self> {
        let reference = reference::parse(written)?;
        let host = reference.registry();
        let mut config = ClientConfig {
            connect_timeout: Some(CONNECT_TIME),
            // A registry is silent for as long as an upload takes.
            read_timeout: (purpose == RegistryOperation::Pull).then_some(SILENCE),
            // The client's chunks ignore the least size that a registry asks for.
            use_monolithic_push: true,
            user_agent: USER_AGENT,
            ..ClientConfig::default()
        };
        let mut login = Login::find(host);
        if is_loopback(host) && speaks_plain_http(host).await {
            config.protocol = ClientProtocol::HttpsExcept(vec![host.into()]);
            // Only naming a proxy turns off the environment's, which must not see a password in the clear.
            config.http_proxy = Some(format!("http://{host}"));
            config.no_proxy = Some("localhost,127.0.0.0/8".into());
        } else if login.auth != RegistryAuth::Anonymous && has_plain_token_server(reference.resolve_registry()).await? {
            let if_refused = "the registry wants a login, and its token server does not use HTTPS, so none is sent";
            login = Login { auth: RegistryAuth::Anonymous, if_refused: if_refused.into() };
        }
        let client = Client::try_from(config)?;
        // Left to itself the client drops this failure, and waits again or goes on to be refused without a token.
        if let Err(failure @ Failure::RequestError(_)) = bounded(client.auth(&reference, &login.auth, purpose)).await? {
            refusal::ensure_absent(failure, &login)?;
        }
        Ok(Self { reference, client, login })
    }

    pub fn tagged(&self, tag: &str) -> Reference {
        Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), tag.into())
    }

    pub fn at(&self, digest: &Digest) -> Reference {
        self.reference.clone_with_digest(format!("sha256:{digest}"))
    }

    /// A manifest's exact text, which the client has checked against any digest in `reference`.
    pub async fn manifest(&self, reference: &Reference) -> Result<Option<String>> {
        let kinds = [OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE];
        let answer = self.ask(self.client.pull_manifest_raw(reference, &self.login.auth, &kinds)).await?;
        answer.map(|(body, _)| String::from_utf8(body.into()).context("its manifest is not UTF-8")).transpose()
    }

    /// The bytes that have `digest`, and `size` if that is known.
    pub async fn blob(&self, digest: &Digest, size: Option<u64>, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        download::ensure_within(size.unwrap_or_default(), max_bytes)?;
        let name = format!("sha256:{digest}");
        let Some(body) = self.ask(self.client.pull_blob_stream(&self.reference, name.as_str())).await? else {
            return Ok(None);
        };
        // The client's own check would not tell a download that was cut off from an altered one.
        let is_mismatch = |error: &std::io::Error| error.get_ref().is_some_and(|it| it.is::<DigestError>());
        let chunks = body.stream.take_while(|chunk| ready(!chunk.as_ref().is_err_and(is_mismatch)));
        let bytes = download::collect(chunks.err_into(), body.content_length.or(size), max_bytes).await?;
        let found = Digest::of(&bytes);
        let length = bytes.len() as u64;
        let size = size.unwrap_or(length);
        ensure!(found == *digest || length >= size, "the download was cut off after {length} of {size} bytes");
        ensure!(found == *digest, "the blob was altered: its sha256 is {found}, not {digest}");
        ensure!(length == size, "the blob has {length} bytes, and its manifest says {size}");
        Ok(Some(bytes))
    }

    /// A blob that a manifest names.
    pub async fn layer(&self, layer: &Blob, max_bytes: u64) -> Result<Vec<u8>> {
        let bytes = self.blob(&layer.digest, Some(layer.size), max_bytes).await?;
        bytes.with_context(|| format!("the registry has lost the blob {}", layer.digest))
    }

    /// The manifests that are attached to one. Their kind is not asked for: cosign's fallback index misstates it.
    pub async fn referrers(&self, manifest: &Digest) -> Result<Vec<ImageIndexEntry>> {
        let index = match self.ask(self.client.pull_referrers(&self.at(manifest), None)).await {
            // The client turns to the fallback tag only after a 404, and cosign after a 400 too.
            Err(error) if !is_unanswered(&error) => {
                let fallback = self.manifest(&self.tagged(&format!("sha256-{manifest}"))).await?;
                Some(fallback.and_then(|it| serde_json::from_str::<OciImageIndex>(&it).ok()).ok_or(error)?)
            }
            answer => answer?,
        };
        Ok(index.map(|index| index.manifests).unwrap_or_default())
    }

    /// The first `most` tags. The client does not show whether there is another page, so one is always asked for.
    pub async fn tags(&self, most: usize) -> Result<IndexSet<String>> {
        let mut tags = IndexSet::<String>::new();
        while tags.len() < most {
            let known = tags.len();
            let last = tags.last().map(String::as_str);
            match self.ask(self.client.list_tags(&self.reference, &self.login.auth, None, last)).await {
                Err(_) if known > 0 => {}
                page => tags.extend(page?.into_iter().flat_map(|page| page.tags)),
            }
            if tags.len() == known {
                break;
            }
        }
        tags.truncate(most);
        Ok(tags)
    }

    pub async fn push(&self, Artifact { layer, config, manifest }: Artifact) -> Result<String> {
        ensure!(self.reference.digest().is_none(), "give a tag; the digest follows from what is pushed");
        let progress = download::progress("Pushing", Some(layer.data.len() as u64));
        progress.tick();
        let missing = "the registry has no such repository";
        for (data, descriptor) in [(layer.data, &manifest.layers[0]), (config.data, &manifest.config)] {
            self.ask(self.client.push_blob(&self.reference, data, &descriptor.digest)).await?.context(missing)?;
            progress.inc(descriptor.size as u64);
        }
        let text = serde_json::to_string(&manifest)?;
        let digest = Digest::of(text.as_bytes());
        let pushed = self.client.push_manifest_raw(&self.reference, text, OCI_IMAGE_MEDIA_TYPE.parse()?);
        self.ask(pushed).await?.context(missing)?;
        Ok(self.at(&digest).whole())
    }

    /// `None` if the registry has no such thing.
    async fn ask<T>(&self, request: impl Future<Output = Result<T, Failure>>) -> Result<Option<T>> {
        match bounded(request).await? {
            Ok(answer) => Ok(Some(answer)),
            Err(failure) => refusal::ensure_absent(failure, &self.login).map(|()| None),
        }
    }
}

/// Whether the connection failed, after which another request would only wait as long again.
pub fn is_unanswered(error: &anyhow::Error) -> bool {
    error.is::<reqwest::Error>()
}

/// The client reads manifests, tokens and errors whole, with no limit, so one is put on the memory that they take.
async fn bounded<T>(request: impl Future<Output = T>) -> Result<T> {
    let most = platform::peak_memory() + MAX_ANSWER_BYTES;
    let mut request = pin!(request);
    poll_fn(|context| {
        if platform::peak_memory() > most {
            return Err(anyhow!("the registry's answer is larger than the limit of {}", Size(MAX_ANSWER_BYTES))).into();
        }
        request.as_mut().poll(context).map(Ok)
    })
    .await
}

fn is_loopback(registry: &str) -> bool {
    let host = registry.split(':').next().unwrap_or_default();
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A server that wants TLS answers a plain request with 400, or not at all.
async fn speaks_plain_http(registry: &str) -> bool {
    let Ok(client) = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(CONNECT_TIME).build() else {
        return false;
    };
    let answer = client.get(format!("http://{registry}/v2/")).send().await;
    answer.is_ok_and(|response| response.status() != StatusCode::BAD_REQUEST)
}

/// The client would send the password to whatever address the registry's challenge names.
async fn has_plain_token_server(registry: &str) -> Result<bool> {
    let client = reqwest::Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIME).read_timeout(SILENCE);
    let answer = client.build()?.get(format!("https://{registry}/v2/")).send().await;
    let answer = answer.map_err(download::without_addresses).context("the registry does not answer")?;
    let plain_realm = Regex::new(r#"(?i)bearer\s.*realm\s*=[\s"]*http:"#)?;
    let challenge = answer.headers().get(WWW_AUTHENTICATE).and_then(|it| it.to_str().ok());
    Ok(challenge.is_some_and(|challenge| plain_realm.is_match(challenge)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls() {
        assert!(["localhost", "localhost:5000", "127.0.0.1:5000"].into_iter().all(is_loopback));
        assert!(!["localhost.example.com", "127.0.0.1.example.com:80", "10.0.0.1:5000"].into_iter().any(is_loopback));
    }
}
