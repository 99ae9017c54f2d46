//! What a plugin can reach with a grant, beside files. Each module is named after its key in `[hooks.NAME.grant]`.

pub mod env;
pub mod exec;
pub mod http;
pub mod notify;
pub mod socket;
pub mod state;
pub mod transcript;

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

type Result<T> = std::result::Result<T, CapabilityError>;

/// Calls the host, which a native build does not have.
fn host<T>(capability: &str, call: impl FnOnce() -> std::result::Result<T, types::Error>) -> Result<T> {
    in_sandbox(capability)?;
    call().map_err(|error| match error {
        types::Error::Refused(text) => CapabilityError::Refused(text),
        types::Error::Failed(text) => CapabilityError::Failed(text),
    })
}

fn in_sandbox(capability: &str) -> Result<()> {
    cfg!(target_family = "wasm").then_some(()).ok_or_else(|| {
        CapabilityError::Failed(format!("`{capability}` works only in the sandbox; try this with `hookcell test`"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natively_each_is_an_error_and_no_panic() {
        let errors = [
            ("env", env::get("HOME").unwrap_err().to_string()),
            ("exec", exec::run("git", &[]).unwrap_err().to_string()),
            ("http", http::Request::get("").send().unwrap_err().to_string()),
            ("notify", notify::send("", "").unwrap_err().to_string()),
            ("socket", socket::call("ui", b"").unwrap_err().to_string()),
            ("state", state::Entry::lasting("count").load::<u32>().unwrap_err().to_string()),
            ("transcript", transcript::lines_from_end().unwrap_err().to_string()),
        ];
        for (name, error) in errors {
            assert!(error.starts_with(&format!("`{name}` works only in the sandbox")), "{error}");
        }
    }
}
