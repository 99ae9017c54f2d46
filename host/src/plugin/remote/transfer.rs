//! One whole pull or push, on a runtime of its own and within a time limit.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::registry::Registry;
use super::session::Purpose;
use super::{Revision, https, oci};
use crate::model::{Digest, urls};
use crate::platform;
use crate::plugin::artifact::Artifact;
use crate::plugin::signature::Evidence;

/// Ends a transfer that only trickles. The largest plugin fits at 2 Mbit/s.
const TRANSFER_TIME: Duration = Duration::from_secs(600);

/// The bytes at `address`, checked against every digest that is known for them but not yet parsed.
pub fn pull(address: &str, revision: Revision) -> Result<(Vec<u8>, Evidence)> {
    let pulled = transfer(async {
        match address.split_once("://") {
            Some(("oci", reference)) => oci::pull(reference, revision).await,
            Some(("https", _)) => https::pull(address, revision.pin()).await,
            _ => bail!("a plugin's address starts with oci:// or https://"),
        }
    });
    pulled.with_context(|| format!("cannot fetch {}", urls::without_secrets(address)))
}

/// Those of `digests` that are manifests of `plugin` in the repository at `address`. Only a registry has any.
pub fn manifests_among(address: &str, plugin: &Digest, digests: &[Digest]) -> Result<Vec<Digest>> {
    match address.strip_prefix("oci://") {
        Some(reference) if !digests.is_empty() => transfer(oci::manifests_among(reference, plugin, digests)),
        _ => Ok(Vec::new()),
    }
}

/// Returns the reference by digest, which is what `cosign sign` takes.
pub fn push<'a>(address: &str, artifact: impl FnOnce() -> Result<Artifact<'a>>) -> Result<String> {
    let pushed = transfer(async {
        let reference = address.strip_prefix("oci://").context("write it as oci://REGISTRY/NAME:TAG")?;
        Registry::open(reference, Purpose::Push).await?.push(artifact()?).await
    });
    pushed.with_context(|| format!("cannot push to {}", urls::without_secrets(address)))
}

fn transfer<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    platform::prepare_network();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async { tokio::time::timeout(TRANSFER_TIME, work).await });
    // A name lookup that hangs must not hold up the command.
    runtime.shutdown_background();
    outcome.map_err(|_| anyhow!("it took over {}", humantime::format_duration(TRANSFER_TIME)))?
}
