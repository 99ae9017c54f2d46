use std::num::NonZero;

use wasmtime::{Config, WasmBacktraceDetails, WasmFeatures};

/// Room for an interpreter to parse deeply nested JSON.
const WASM_STACK_BYTES: usize = 2 << 20;
/// What is left of a guest's stack for the host's functions.
const HOST_STACK_BYTES: usize = 2 << 20;

/// Wasmtime's settings. They are the same for the compiler and the runtime, and independent of the environment.
pub fn config() -> Config {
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
