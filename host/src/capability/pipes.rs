//! A plugin's standard streams. It never gets ours: stdout is the agent's channel.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::p2::pipe::{MemoryInputPipe, MemoryOutputPipe};

use crate::model::Event;

pub struct Pipes {
    pub stdout: MemoryOutputPipe,
    pub stderr: MemoryOutputPipe,
}

/// What a plugin printed. A stream is longer than the output limit only if it overflowed.
#[derive(Debug, Default)]
pub struct Printed {
    pub stdout: Bytes,
    pub stderr: Bytes,
}

impl Pipes {
    pub fn new(max_bytes: usize) -> Self {
        let pipe = || MemoryOutputPipe::new(max_bytes.saturating_add(1));
        Self { stdout: pipe(), stderr: pipe() }
    }

    pub fn printed(&self) -> Printed {
        Printed { stdout: self.stdout.contents(), stderr: self.stderr.contents() }
    }
}

/// A stream of the event's text, which is not copied.
pub fn input_of(event: &Event) -> MemoryInputPipe {
    MemoryInputPipe::new(Bytes::from_owner(SharedText(event.json().clone())))
}

struct SharedText(Arc<String>);

impl AsRef<[u8]> for SharedText {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}
