use std::fmt;

use super::{Digest, Manifest};

/// What is known of a plugin without its bytes.
#[derive(Clone, Debug)]
pub struct Plugin {
    pub digest: Digest,
    pub manifest: Option<Manifest>,
}

/// Why a hook's plugin cannot run.
#[derive(Clone, Debug)]
pub enum Unusable {
    /// It is missing, altered or no plugin.
    Broken(String),
    /// The managed policy does not allow it.
    Refused(String),
}

impl From<anyhow::Error> for Unusable {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(format!("{error:#}"))
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Broken(cause) | Self::Refused(cause)) = self;
        cause.fmt(formatter)
    }
}
