//! A call to the host, and how it can fail.

use std::fmt;

use crate::bindings::hookcell::plugin::types;

/// Why a capability gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CapabilityError {
    /// No grant allows it. The text has the config line that would.
    Refused(String),
    /// It was allowed, and went wrong.
    Failed(String),
}

impl fmt::Display for CapabilityError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Refused(text) | Self::Failed(text)) = self;
        formatter.write_str(text)
    }
}

impl std::error::Error for CapabilityError {}

pub type Result<T> = std::result::Result<T, CapabilityError>;

/// Calls the host, which a native build does not have.
pub fn host<T>(capability: &str, call: impl FnOnce() -> std::result::Result<T, types::Error>) -> Result<T> {
    in_sandbox(capability)?;
    call().map_err(|error| match error {
        types::Error::Refused(text) => CapabilityError::Refused(text),
        types::Error::Failed(text) => CapabilityError::Failed(text),
    })
}

pub fn in_sandbox(capability: &str) -> Result<()> {
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    Err(CapabilityError::Failed(format!("`{capability}` works only in the sandbox; try this with `hookcell test`")))
}
