//! Real plugins under manifests that a test chooses.

use std::fs;

use super::guests;

/// The probe, with `manifest` embedded.
pub fn probe_with(manifest: &str) -> Vec<u8> {
    embed(fs::read(guests::folder().join("probe.wasm")).unwrap(), manifest)
}

/// A plain program that compiles in no time and blocks whatever it is asked, with `manifest` embedded.
pub fn blocker_with(manifest: &str) -> Vec<u8> {
    let module = r#"(module
        (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
        (memory (export "memory") 1)
        (func (export "_start") (call $exit (i32.const 2))))"#;
    embed(wat::parse_str(module).unwrap(), manifest)
}

pub fn embed(mut wasm: Vec<u8>, manifest: &str) -> Vec<u8> {
    let section = wasm_encoder::CustomSection { name: "hookcell-manifest".into(), data: manifest.as_bytes().into() };
    wasm_encoder::ComponentSection::append_to_component(&section, &mut wasm);
    wasm
}
