//! Plugins in registries and on web servers. `run` never comes here.

mod attached;
mod download;
mod https;
mod login;
mod oci;
mod reference;
mod refusal;
mod registry;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use oci_client::RegistryOperation;

use super::Candidate;
use super::artifact::Artifact;
use super::signature::Evidence;
use crate::model::{Digest, urls};

const CONNECT_TIME: Duration = Duration::from_secs(15);
/// How long a server may send nothing.
const SILENCE: Duration = Duration::from_secs(30);
/// Ends a transfer that only trickles. The largest plugin fits at 2 Mbit/s.
const TRANSFER_TIME: Duration = Duration::from_secs(600);
const USER_AGENT: &str = concat!("hookcell/", env!("CARGO_PKG_VERSION"));

/// Which bytes to fetch from an address.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Current,
    Pinned(&'a Digest),
    /// The same, and its signatures are worth a search if its tag has moved.
    PinnedAndSigned(&'a Digest),
}

impl<'a> Wanted<'a> {
    pub fn pin(self) -> Option<&'a Digest> {
        match self {
            Self::Current => None,
            Self::Pinned(pin) | Self::PinnedAndSigned(pin) => Some(pin),
        }
    }
}

/// The bytes at `address`, checked against every digest that is known for them but not yet parsed.
pub(super) fn pull(address: &str, wanted: Wanted) -> Result<(Vec<u8>, Evidence)> {
    let pulled = transfer(async {
        match address.split_once("://") {
            Some(("oci", reference)) => oci::pull(reference, wanted).await,
            Some(("https", _)) => https::pull(address, wanted.pin()).await,
            _ => bail!("a plugin's address starts with oci:// or https://"),
        }
    });
    pulled.with_context(|| format!("cannot fetch {}", urls::without_secrets(address)))
}

/// Returns the reference by digest, which is what `cosign sign` takes.
pub fn push(candidate: &Candidate, address: &str) -> Result<String> {
    let pushed = transfer(async {
        let reference = address.strip_prefix("oci://").context("write it as oci://REGISTRY/NAME:TAG")?;
        registry::Registry::open(reference, RegistryOperation::Push).await?.push(Artifact::of(candidate)?).await
    });
    pushed.with_context(|| format!("cannot push to {}", urls::without_secrets(address)))
}

fn transfer<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    crate::platform::enable_tls();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async { tokio::time::timeout(TRANSFER_TIME, work).await });
    // A name lookup that hangs must not hold up the command.
    runtime.shutdown_background();
    outcome.map_err(|_| anyhow!("it took over {}", humantime::format_duration(TRANSFER_TIME)))?
}
