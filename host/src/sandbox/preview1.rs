//! Wraps a preview1 module as a component, so that it gets the same filesystem view as any other plugin.

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER,
};
use wasm_encoder::{EntityType, ImportSection, Module, RawSection};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};

/// The adapter's `proc_exit` loses the exit code, so the module is made to import ours.
const EXACT_EXIT: (&str, &str) = ("hookcell:plugin/program@1.0.0", "exit");

pub fn into_component(module: &[u8]) -> Result<Vec<u8>> {
    let mut module = with_exact_exit(module)?;
    super::go_heap::move_past_adapter(&mut module)?;
    let mut resolve = wit_parser::Resolve::new();
    let package = resolve.push_str("plugin.wit", include_str!("../../wit/plugin.wit"))?;
    let world = resolve.select_world(&[package], Some("host"))?;
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    let encoder = ComponentEncoder::default().validate(true).module(&module);
    encoder
        .and_then(|encoder| {
            encoder.adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER)?.encode()
        })
        .context("it is a core module, but not a WASI preview1 program with a `_start`")
}

fn with_exact_exit(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                let mut section = ImportSection::new();
                for import in imports.into_imports() {
                    let import = import?;
                    let (from, name) = match (import.module, import.name) {
                        (WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, "proc_exit") => EXACT_EXIT,
                        other => other,
                    };
                    section.import(from, name, EntityType::try_from(import.ty)?);
                }
                module.section(&section);
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    module.section(&RawSection { id, data: wasm.get(range).context("it is cut off")? });
                }
            }
        }
    }
    Ok(module.finish())
}
