//! The custom section that holds a plugin's manifest. The build script compiles this file too.

use anyhow::{Context, Result, ensure};
use wasmparser::BinaryReader;

pub const NAME: &str = "hookcell-manifest";
const MAX_MANIFEST_BYTES: usize = 64 << 10;
const HEADER_BYTES: usize = 8;
const CUSTOM_SECTION: u8 = 0;

/// The text of the manifest in a module or component. Of several, the last counts, so one is embedded by appending.
pub fn manifest(wasm: &[u8]) -> Result<Option<&str>> {
    ensure!(wasm.starts_with(b"\0asm"), "it is not WebAssembly; `hookcell build` makes a plugin from source");
    let Some(manifest) = last_section(wasm).context("it is damaged or cut off")? else { return Ok(None) };
    ensure!(manifest.len() <= MAX_MANIFEST_BYTES, "its manifest is larger than {} KiB", MAX_MANIFEST_BYTES >> 10);
    Ok(Some(str::from_utf8(manifest).context("its manifest is not UTF-8")?))
}

fn last_section(wasm: &[u8]) -> wasmparser::Result<Option<&[u8]>> {
    let mut reader = BinaryReader::new(wasm, 0);
    reader.read_bytes(HEADER_BYTES)?;
    let mut found = None;
    while !reader.eof() {
        let id = reader.read_u8()?;
        let mut section = reader.read_reader()?;
        if id == CUSTOM_SECTION && section.read_string()? == NAME {
            found = Some(section.read_bytes(section.bytes_remaining())?);
        }
    }
    Ok(found)
}
