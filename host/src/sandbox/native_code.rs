//! A plugin's compiled code: from this user's cache, or else compiled now and put there.

use std::fs;
use std::time::Instant;

use anyhow::{Error, Result};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::compile;
use crate::model::{Digest, Source};
use crate::plugin::Plugins;

/// `unsaved` is set to why the code could not be kept for the next call.
pub fn load(
    engine: &Engine,
    plugins: &Plugins,
    source: &Source,
    digest: &Digest,
    deadline: Instant,
    unsaved: &mut Option<Error>,
) -> Result<Component> {
    // Wasmtime checks the settings and processor features on load, but only its own major version.
    let entry = format!("{digest}-{}-{}.cwasm", env!("CARGO_PKG_VERSION"), wasmtime_environ::VERSION);
    let cached = || {
        let path = plugins.cache?.get(&entry)?;
        // SAFETY: `Cache` gives only files that this user's hookcell wrote, in a folder that nobody else can change,
        // and replaces them by renaming, never in place.
        unsafe {
            // On a filesystem that is mounted `noexec`, only a copy can run.
            Component::deserialize_file(engine, &path)
                .or_else(|_| Component::deserialize(engine, fs::read(&path)?))
                .ok()
        }
    };
    if let Some(component) = cached() {
        return Ok(component);
    }
    // A cache that cannot be locked or written makes calls slow, but not wrong.
    let _lock = plugins.cache.map(|cache| cache.lock(&entry, deadline));
    if let Some(component) = cached() {
        return Ok(component);
    }
    let code = compile::in_child(&plugins.bytes(source, digest)?, deadline)?;
    if let Some(Err(error)) = plugins.cache.map(|cache| cache.put(&entry, &code)) {
        *unsaved = Some(error.context("the cache cannot be written, so each call compiles its plugins and is slow"));
    }
    // SAFETY: this is the output of our own compiler, straight from its pipe.
    Ok(unsafe { Component::deserialize(engine, &code) }?)
}
