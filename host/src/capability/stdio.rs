//! A plugin's standard streams and its exit. It never gets ours: stdout is the agent's channel.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::WasiCtxBuilder;
use wasmtime_wasi::p2::bindings::cli::exit;
use wasmtime_wasi::p2::pipe::{MemoryInputPipe, MemoryOutputPipe};

use super::bindings::hookcell::plugin::program;
use super::{Call, HostState};
use crate::model::Refused;

pub struct Pipes {
    stdout: MemoryOutputPipe,
    stderr: MemoryOutputPipe,
}

/// What a plugin printed. A stream is longer than the output limit only if it overflowed.
#[derive(Debug, Default)]
pub struct Printed {
    pub stdout: Bytes,
    pub stderr: Bytes,
}

struct Shared(Arc<String>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Pipes {
    pub fn new(call: &Call) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| MemoryOutputPipe::new(call.budget.output.saturating_add(1)));
        Self { stdout, stderr }
    }

    pub fn connect(&self, wasi: &mut WasiCtxBuilder, call: &Call, is_plain_program: bool) {
        wasi.stdout(self.stdout.clone()).stderr(self.stderr.clone());
        if is_plain_program {
            wasi.stdin(MemoryInputPipe::new(Bytes::from_owner(Shared(call.event.json().clone()))));
        }
    }

    pub fn printed(&self) -> Printed {
        Printed { stdout: self.stdout.contents(), stderr: self.stderr.contents() }
    }
}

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
        self.refuse(Refused::Unsupported, &feature, "the sandbox does not support it");
        Ok(())
    }
}
