//! One repository of an OCI registry, as the distribution spec has it, with limits on its answers.

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use indexmap::IndexSet;
use regex_lite::Regex;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, LINK};
use reqwest::{Method, Request, Response};
use serde::Deserialize;
use url::Url;

use super::reference::{ManifestName, Reference};
use super::refusal::is_unavailable;
use super::session::{Purpose, Session};
use super::{download, redirects};
use crate::model::Digest;
use crate::plugin::artifact::{self, Artifact, Blob, Descriptor, MANIFEST_TYPE};

const ACCEPTED_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.oci.image.index.v1+json";
/// For a manifest, and for one page of a list.
const MAX_ANSWER_BYTES: u64 = 16 << 20;
const MAX_PAGES: usize = 100;
const NO_REPOSITORY: &str = "the registry has no such repository";

pub struct Registry {
    pub reference: Reference,
    session: Session,
}

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

impl Registry {
    /// `written` is `REGISTRY/NAME:TAG` or `REGISTRY/NAME@DIGEST`.
    pub async fn open(written: &str, purpose: Purpose) -> Result<Self> {
        let reference = Reference::parse(written)?;
        Ok(Self { session: Session::open(&reference, purpose).await?, reference })
    }

    /// A manifest's exact text, checked against any digest that is known for it.
    pub async fn manifest(&mut self, name: &ManifestName) -> Result<Option<String>> {
        let Some(response) = self.ask_for_manifest(Method::GET, name).await? else { return Ok(None) };
        let expected = match name {
            ManifestName::Digest(digest) => Some(digest.clone()),
            ManifestName::Tag(_) => announced_digest(&response),
        };
        let body = read(response).await?;
        let found = Digest::of(&body);
        if let Some(expected) = expected {
            ensure!(found == expected, "its manifest was altered: its sha256 is {found}, not {expected}");
        }
        String::from_utf8(body).context("its manifest is not UTF-8").map(Some)
    }

    /// The same for a manifest that is likely absent, which then costs no download.
    pub async fn manifest_if_there(&mut self, digest: &Digest) -> Result<Option<String>> {
        let name = ManifestName::Digest(digest.clone());
        if self.ask_for_manifest(Method::HEAD, &name).await?.is_none() {
            return Ok(None);
        }
        self.manifest(&name).await
    }

    /// A manifest's digest, if there is such a manifest. Registries that ration downloads do not count this request.
    pub async fn digest_of(&mut self, name: &ManifestName) -> Result<Option<Digest>> {
        let Some(response) = self.ask_for_manifest(Method::HEAD, name).await? else { return Ok(None) };
        match announced_digest(&response) {
            Some(digest) => Ok(Some(digest)),
            None => Ok(self.manifest(name).await?.map(|manifest| Digest::of(manifest.as_bytes()))),
        }
    }

    /// The bytes that have `digest`, and `size` if that is known.
    pub async fn blob(&mut self, digest: &Digest, size: Option<u64>, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        download::ensure_within(size.unwrap_or_default(), max_bytes)?;
        let Some(response) = self.get(self.url(&format!("blobs/sha256:{digest}"))?).await? else { return Ok(None) };
        let bytes = download::body(response, size, max_bytes).await?;
        let found = Digest::of(&bytes);
        let length = bytes.len() as u64;
        let size = size.unwrap_or(length);
        ensure!(found == *digest || length >= size, "the download was cut off after {length} of {size} bytes");
        ensure!(found == *digest, "the blob was altered: its sha256 is {found}, not {digest}");
        ensure!(length == size, "the blob has {length} bytes, and its manifest says {size}");
        Ok(Some(bytes))
    }

    /// `None` if there is no such blob, and 0 if the registry does not tell its size.
    pub async fn blob_size(&mut self, digest: &Digest) -> Result<Option<u64>> {
        let request = Request::new(Method::HEAD, self.url(&format!("blobs/sha256:{digest}"))?);
        let size = |response: Response| response.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
        Ok(self.session.ask(request).await?.map(|response| size(response).unwrap_or(0)))
    }

    /// A blob that a manifest names.
    pub async fn layer(&mut self, layer: &Blob, max_bytes: u64) -> Result<Vec<u8>> {
        let bytes = self.blob(&layer.digest, Some(layer.size), max_bytes).await?;
        bytes.with_context(|| format!("the registry has lost the blob {}", layer.digest))
    }

    /// The manifests that are attached to one. Their kind is not asked for: cosign's fallback index misstates it.
    pub async fn referrers(&mut self, manifest: &Digest) -> Result<Vec<Descriptor>> {
        // The spec turns to the fallback tag only after a 404, and cosign after other refusals too.
        let without_fallback = match self.listed_referrers(manifest).await {
            Ok(Some(referrers)) => return Ok(referrers),
            Ok(None) => Ok(Vec::new()),
            Err(error) if is_unavailable(&error) => return Err(error),
            Err(error) => Err(error),
        };
        match self.manifest(&ManifestName::Tag(format!("sha256-{manifest}"))).await? {
            Some(index) => artifact::index_entries(index.as_bytes()),
            None => without_fallback,
        }
    }

    /// The same from the referrers API alone, or `None` if the registry lacks that.
    pub async fn listed_referrers(&mut self, manifest: &Digest) -> Result<Option<Vec<Descriptor>>> {
        let first = self.url(&format!("referrers/sha256:{manifest}"))?;
        let Some(mut page) = self.get(first).await? else { return Ok(None) };
        let mut referrers = Vec::new();
        for _ in 0..MAX_PAGES {
            let next = next_page(&page)?;
            referrers.extend(artifact::index_entries(&read(page).await?)?);
            let Some(next) = next else { return Ok(Some(referrers)) };
            page = self.get(next).await?.context("the registry has lost a page of its referrers")?;
        }
        bail!("the registry's list of referrers has more than {MAX_PAGES} pages")
    }

    pub async fn tags(&mut self) -> Result<IndexSet<String>> {
        let first = self.url("tags/list")?;
        let mut page = self.get(first.clone()).await?.context(NO_REPOSITORY)?;
        let mut tags = IndexSet::new();
        let mut has_links = false;
        for _ in 0..MAX_PAGES {
            let next = next_page(&page)?;
            let listed = serde_json::from_slice::<TagPage>(&read(page).await?).ok();
            let known = tags.len();
            tags.extend(listed.context("the registry's answer is not a list of tags")?.tags.unwrap_or_default());
            has_links |= next.is_some();
            page = match (next, tags.last()) {
                (Some(next), _) => self.get(next).await?.context("the registry has lost a page of its tags")?,
                // A registry need not send a `Link` when it has more tags, nor understand the request for them.
                (None, Some(last)) if !has_links && tags.len() > known => {
                    match self.get(Url::parse_with_params(first.as_str(), [("last", last)])?).await {
                        Ok(Some(page)) => page,
                        Err(error) if is_unavailable(&error) => return Err(error),
                        Ok(None) | Err(_) => return Ok(tags),
                    }
                }
                (None, _) => return Ok(tags),
            };
        }
        bail!("the registry's list of tags has more than {MAX_PAGES} pages")
    }

    /// Returns the reference by digest.
    pub async fn push(&mut self, artifact: Artifact<'_>) -> Result<String> {
        let ManifestName::Tag(tag) = &self.reference.manifest else {
            bail!("give a tag; the digest follows from what is pushed");
        };
        let url = self.url(&format!("manifests/{tag}"))?;
        let progress = download::progress("Pushing", Some(artifact.wasm.len() as u64));
        progress.tick();
        for blob in [artifact.wasm, artifact.config.as_bytes()] {
            self.push_blob(blob).await?;
            progress.inc(blob.len() as u64);
        }
        self.upload(Method::PUT, url, MANIFEST_TYPE, artifact.manifest.as_bytes()).await?;
        Ok(format!("{}/{}@sha256:{}", self.reference.registry, self.reference.repository, artifact.digest()))
    }

    /// Uploads in one piece, since registries differ in the chunks that they take.
    async fn push_blob(&mut self, blob: &[u8]) -> Result<()> {
        const BLOB_TYPE: &str = "application/octet-stream";
        let started = self.upload(Method::POST, self.url("blobs/uploads/")?, BLOB_TYPE, b"").await?;
        let mut url = redirects::location(&started)?;
        url.query_pairs_mut().append_pair("digest", &format!("sha256:{}", Digest::of(blob)));
        self.upload(Method::PUT, url, BLOB_TYPE, blob).await.map(drop)
    }

    async fn upload(&mut self, method: Method, url: Url, media_type: &'static str, body: &[u8]) -> Result<Response> {
        let mut request = Request::new(method, url);
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        request.headers_mut().insert(CONTENT_LENGTH, body.len().into());
        *request.body_mut() = Some(Bytes::copy_from_slice(body).into());
        self.session.ask(request).await?.context(NO_REPOSITORY)
    }

    async fn ask_for_manifest(&mut self, method: Method, name: &ManifestName) -> Result<Option<Response>> {
        let mut request = Request::new(method, self.url(&format!("manifests/{name}"))?);
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static(ACCEPTED_TYPES));
        self.session.ask(request).await
    }

    async fn get(&mut self, url: Url) -> Result<Option<Response>> {
        self.session.ask(Request::new(Method::GET, url)).await
    }

    fn url(&self, path: &str) -> Result<Url> {
        Ok(self.session.api.join(&format!("{}/{path}", self.reference.repository))?)
    }
}

async fn read(response: Response) -> Result<Vec<u8>> {
    download::body(response, None, MAX_ANSWER_BYTES).await.context("cannot read the registry's answer")
}

fn announced_digest(response: &Response) -> Option<Digest> {
    response.headers().get("docker-content-digest")?.to_str().ok()?.to_string().try_into().ok()
}

fn next_page(response: &Response) -> Result<Option<Url>> {
    let link = Regex::new(r#"(?i)<([^>]*)>[^<]*;\s*rel\s*=\s*("([^"]* )?next[ "]|next\b)"#)?;
    let mut headers = response.headers().get_all(LINK).iter().filter_map(|header| header.to_str().ok());
    let Some(next) = headers.find_map(|header| link.captures(header)) else { return Ok(None) };
    response.url().join(&next[1]).context("the registry's link to the next page is no address").map(Some)
}
