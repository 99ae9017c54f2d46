//! The ways in which a plugin ends itself, or gives up on a feature.

use std::fmt;

use wasmtime_wasi::p2::bindings::cli::exit;

use super::HostState;
use super::bindings::hookcell::plugin::program;
use crate::model::Refused;

/// How a plugin ended itself. It unwinds the guest as an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(u8),
    /// WASI's plain `exit` cannot say which code was meant.
    Failed,
}

impl From<Result<(), ()>> for Exit {
    fn from(status: Result<(), ()>) -> Self {
        status.map_or(Self::Failed, |()| Self::Code(0))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(code) => write!(formatter, "exited with code {code}"),
            Self::Failed => formatter.write_str("exited with an error"),
        }
    }
}

impl std::error::Error for Exit {}

impl exit::Host for HostState {
    fn exit(&mut self, status: Result<(), ()>) -> wasmtime::Result<()> {
        Err(Exit::from(status).into())
    }

    fn exit_with_code(&mut self, code: u8) -> wasmtime::Result<()> {
        Err(Exit::Code(code).into())
    }
}

impl program::Host for HostState {
    fn exit(&mut self, code: u8) -> wasmtime::Result<()> {
        Err(Exit::Code(code).into())
    }

    fn unsupported(&mut self, feature: String) -> wasmtime::Result<()> {
        self.refuse(Refused::Unsupported, feature, "the sandbox does not support it");
        Ok(())
    }
}
