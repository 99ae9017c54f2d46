//! Where an event's facts come from: the host in the sandbox, a fixture in native tests.

#[cfg(not(target_family = "wasm"))]
mod fixture;
#[cfg(target_family = "wasm")]
mod host;

#[cfg(not(target_family = "wasm"))]
pub(crate) use fixture::Source;
#[cfg(target_family = "wasm")]
pub(crate) use host::Source;
