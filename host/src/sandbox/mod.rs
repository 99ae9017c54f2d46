//! Runs one call of one plugin, within its limits.

mod call;
pub mod compile;
mod go_heap;
mod limiter;
mod native_code;
mod preview1;

use std::num::NonZero;
use std::time::Instant;

use anyhow::Result;
use wasmtime::component::InstancePre;
use wasmtime::{Config, Engine, Store, WasmBacktraceDetails, WasmFeatures};

pub use call::{Failure, Run};

use self::call::{Entry, State};
use crate::capability::Linker;
use crate::model::{Digest, Source};
use crate::plugin::Plugins;

/// Room for an interpreter to parse deeply nested JSON.
const WASM_STACK_BYTES: usize = 2 << 20;
/// What is left of a guest's stack for the host's functions.
const HOST_STACK_BYTES: usize = 2 << 20;

pub struct Sandbox<'a> {
    pub plugins: &'a Plugins<'a>,
    /// Why compiled code could not be cached, if so.
    pub unsaved: Option<anyhow::Error>,
    /// Started by the first plugin that runs.
    started: Option<(Engine, Linker<State>)>,
    /// The last plugin's memory and code. The end of the process frees them sooner than we could.
    finished: Option<Store<State>>,
}

impl<'a> Sandbox<'a> {
    pub fn new(plugins: &'a Plugins<'a>) -> Self {
        Self { plugins, unsaved: None, started: None, finished: None }
    }

    /// Compiles a plugin unless that is done, and checks that it can run here.
    pub fn prepare(&mut self, source: &Source, digest: &Digest, deadline: Instant) -> Result<()> {
        self.load(source, digest, deadline).map(drop)
    }

    fn load(&mut self, source: &Source, digest: &Digest, deadline: Instant) -> Result<(InstancePre<State>, Entry)> {
        let (engine, linker) = match &mut self.started {
            Some(started) => started,
            unstarted => {
                let engine = Engine::new(config().enable_compiler(false))?;
                unstarted.insert((engine.clone(), Linker::new(&engine)))
            }
        };
        let component = native_code::load(engine, self.plugins, source, digest, deadline, &mut self.unsaved)?;
        let linked = linker
            .link(&component)
            .map_err(|error| error.context("it needs something that hookcell does not offer"))?;
        Entry::of(&linked).map(|entry| (linked, entry))
    }
}

/// The same for the compiler and the runtime, and independent of the environment.
fn config() -> Config {
    let unused = WasmFeatures::THREADS
        | WasmFeatures::GC
        | WasmFeatures::EXCEPTIONS
        | WasmFeatures::FUNCTION_REFERENCES
        | WasmFeatures::MEMORY64
        | WasmFeatures::RELAXED_SIMD;
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .wasm_features(unused, false)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .wasm_backtrace_max_frames(NonZero::new(32))
        .native_unwind_info(false)
        .generate_address_map(false)
        .macos_use_mach_ports(false);
    config
}
