//! Plugins in registries and on web servers. `run` never comes here.

mod attached;
mod challenge;
mod download;
mod https;
mod login;
mod oci;
mod redirects;
mod reference;
mod refusal;
mod registry;
mod retry;
mod revision;
mod search;
mod session;
mod transfer;

pub(super) use self::reference::manifest_in;
pub use self::revision::Revision;
pub(super) use self::transfer::{manifests_among, pull, push};
