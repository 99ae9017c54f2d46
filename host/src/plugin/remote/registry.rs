//! One repository of an OCI registry, with limits on its answers and errors in plain words.

use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};
use futures_util::TryStreamExt;
use oci_client::client::{BlobResponse, ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError as Failure, OciErrorCode as Code};
use oci_client::manifest::{IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE};
use oci_client::{Client, Reference};
use reqwest::StatusCode;

use super::login::Login;
use super::{CONNECT_TIME, USER_AGENT, download, reference};
use crate::hook::{Digest, Size, text};
use crate::platform;
use crate::plugin::artifact::Artifact;

/// A plugin's manifest takes under a kilobyte, and each signature keeps a copy.
const MAX_MANIFEST_BYTES: u64 = 256 << 10;
const MAX_ANSWER_BYTES: u64 = 64 << 20;
const MAX_COMPLAINT_BYTES: usize = 500;

pub struct Registry {
    pub reference: Reference,
    client: Client,
    login: Login,
}

impl Registry {
    /// `written` is `REGISTRY/NAME:TAG` or `REGISTRY/NAME@DIGEST`. `silence` is how long an answer may take.
    pub async fn open(written: &str, silence: Option<Duration>) -> Result<Self> {
        let reference = reference::parse(written)?;
        let host = reference.registry();
        let mut config = ClientConfig {
            connect_timeout: Some(CONNECT_TIME),
            read_timeout: silence,
            user_agent: USER_AGENT,
            ..ClientConfig::default()
        };
        if is_loopback(host) && speaks_plain_http(host).await {
            config.protocol = ClientProtocol::HttpsExcept(vec![host.into()]);
            // Only naming a proxy turns off the environment's, which must not see a password in the clear.
            config.http_proxy = Some(format!("http://{host}"));
            config.no_proxy = Some("localhost,127.0.0.0/8".into());
        }
        let (client, login) = (Client::try_from(config)?, Login::find(host));
        client.store_auth_if_needed(reference.resolve_registry(), &login.auth).await;
        Ok(Self { reference, client, login })
    }

    pub fn tagged(&self, tag: &str) -> Reference {
        Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), tag.into())
    }

    pub fn at(&self, digest: &Digest) -> Reference {
        self.reference.clone_with_digest(format!("sha256:{digest}"))
    }

    /// Its exact text, which the client has checked against any digest in `reference`.
    pub async fn manifest(&self, reference: &Reference) -> Result<Option<String>> {
        let kinds = [OCI_IMAGE_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE];
        let Some((body, _)) = self.ask(self.client.pull_manifest_raw(reference, &self.login.auth, &kinds)).await?
        else {
            return Ok(None);
        };
        download::ensure_within(body.len() as u64, MAX_MANIFEST_BYTES).context("cannot use its manifest")?;
        Ok(Some(String::from_utf8(body.into()).context("its manifest is not UTF-8")?))
    }

    /// The bytes that have `digest`, and `size` if that is known.
    pub async fn blob(&self, digest: &Digest, size: Option<u64>, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        download::ensure_within(size.unwrap_or_default(), max_bytes)?;
        let name = format!("sha256:{digest}");
        // The client's own check would not tell a download that was cut off from an altered one.
        let pulled = self.client.pull_blob_stream_partial(&self.reference, name.as_str(), 0, None);
        let Some(BlobResponse::Full(body) | BlobResponse::Partial(body)) = self.ask(pulled).await? else {
            return Ok(None);
        };
        let bytes = download::collect(body.stream.err_into(), body.content_length.or(size), max_bytes).await?;
        let (found, length) = (Digest::of(&bytes), bytes.len() as u64);
        if let Some(size) = size.filter(|_| found != *digest) {
            ensure!(length >= size, "the download was cut off after {length} of {size} bytes");
        }
        ensure!(found == *digest, "the blob was altered: its sha256 is {found}, not {digest}");
        Ok(Some(bytes))
    }

    /// The manifests that are attached to one. Their kind is not asked for: cosign's fallback index misstates it.
    pub async fn referrers(&self, manifest: &Digest) -> Result<Vec<Digest>> {
        let index = self.ask(self.client.pull_referrers(&self.at(manifest), None)).await?;
        Ok(index.into_iter().flat_map(|it| it.manifests).filter_map(|entry| entry.digest.try_into().ok()).collect())
    }

    pub async fn tags(&self) -> Result<Vec<String>> {
        let listing = self.ask(self.client.list_tags(&self.reference, &self.login.auth, None, None)).await?;
        Ok(listing.map(|listing| listing.tags).unwrap_or_default())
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
        let has = |failure: &Failure, codes: &[Code]| {
            matches!(failure, Failure::RegistryError { envelope, .. }
                if envelope.errors.iter().any(|error| codes.contains(&error.code)))
        };
        match bounded(request).await? {
            Ok(answer) => Ok(Some(answer)),
            Err(Failure::ImageManifestNotFoundError(_) | Failure::ServerError { code: 404, .. }) => Ok(None),
            Err(it) if has(&it, &[Code::ManifestUnknown, Code::BlobUnknown, Code::NameUnknown, Code::NotFound]) => {
                Ok(None)
            }
            Err(failure) => Err(match failure {
                Failure::UnauthorizedError { .. }
                | Failure::AuthenticationFailure(_)
                | Failure::ServerError { code: 401, .. } => anyhow!("{}", self.login.if_refused),
                _ if has(&failure, &[Code::Unauthorized, Code::Denied]) => anyhow!("{}", self.login.if_refused),
                Failure::DigestError(mismatch) => anyhow!("its manifest was altered: {mismatch}"),
                Failure::RequestError(error) => Error::new(error.without_url()).context("the registry does not answer"),
                other => anyhow!("{}", text::clean(&other.to_string(), MAX_COMPLAINT_BYTES)),
            }),
        }
    }
}

/// The client reads manifests, tokens and errors whole, with no limit, so one is put on the memory that they take.
async fn bounded<T>(request: impl Future<Output = T>) -> Result<T> {
    let (mut request, most) = (pin!(request), platform::peak_memory() + MAX_ANSWER_BYTES);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls() {
        assert!(["localhost", "localhost:5000", "127.0.0.1:5000"].into_iter().all(is_loopback));
        assert!(!["localhost.example.com", "127.0.0.1.example.com:80", "10.0.0.1:5000"].into_iter().any(is_loopback));
    }
}
