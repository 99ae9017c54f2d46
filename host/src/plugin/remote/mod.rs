//! Plugins in registries and on web servers. `run` never comes here.

mod attached;
mod download;
mod https;
mod login;
mod oci;
mod reference;
mod refusal;
mod registry;
mod revision;
mod transfer;

pub use self::revision::Revision;
pub(super) use self::transfer::{pull, push};
