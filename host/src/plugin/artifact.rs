//! The CNCF Wasm OCI artifact layout: one `application/wasm` layer, and a config that describes it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::model::{Digest, Name, Plugin};

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const OLDER_LAYER_TYPE: &str = "application/vnd.wasm.content.layer.v1+wasm";
/// A real time would give the same plugin a new manifest at each push, and so part it from its signatures.
const CREATED: &str = "1970-01-01T00:00:00Z";
/// A plugin's OCI manifest takes under a kilobyte, and each signature keeps a copy.
pub const MAX_MANIFEST_BYTES: usize = 256 << 10;

/// How a manifest names a blob, and an index a manifest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    #[serde(default)]
    pub media_type: String,
    pub digest: String,
    pub artifact_type: Option<String>,
    size: u64,
    annotations: Option<BTreeMap<String, String>>,
}

/// A manifest, which has layers, or an index, which has manifests.
#[derive(Deserialize)]
struct Listing {
    layers: Option<Vec<Descriptor>>,
    manifests: Option<Vec<Descriptor>>,
}

pub struct Blob {
    pub digest: Digest,
    pub size: u64,
}

impl Descriptor {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.as_ref()?.get(key).map(String::as_str)
    }
}

impl TryFrom<&Descriptor> for Blob {
    type Error = anyhow::Error;

    fn try_from(descriptor: &Descriptor) -> Result<Self> {
        let digest = descriptor.digest.clone().try_into().map_err(anyhow::Error::msg)?;
        Ok(Self { digest, size: descriptor.size })
    }
}

pub fn layers(manifest: &str) -> Result<Vec<Descriptor>> {
    match serde_json::from_str(manifest) {
        Ok(Listing { layers: Some(layers), .. }) => Ok(layers),
        Ok(Listing { manifests: Some(_), .. }) => bail!("it is an index of images, and not a Wasm artifact"),
        _ => bail!("the registry's answer is not an OCI manifest"),
    }
}

pub fn index_entries(index: &[u8]) -> Result<Vec<Descriptor>> {
    let listing = serde_json::from_slice::<Listing>(index).ok().context("the registry's answer is not an OCI index")?;
    Ok(listing.manifests.unwrap_or_default())
}

/// Whether `manifest` is one of the plugin that has this digest.
pub fn holds(manifest: &str, plugin: &Digest) -> bool {
    plugin_layer(manifest).is_ok_and(|layer| layer.digest == *plugin)
}

/// The layer of a manifest that is the plugin. There must be no doubt which, as a signature covers them all.
pub fn plugin_layer(manifest: &str) -> Result<Blob> {
    ensure!(manifest.len() <= MAX_MANIFEST_BYTES, "its OCI manifest is larger than {} KiB", MAX_MANIFEST_BYTES >> 10);
    let layers = layers(manifest)?;
    let is_wasm = |layer: &&Descriptor| [LAYER_TYPE, OLDER_LAYER_TYPE].contains(&layer.media_type.as_str());
    match layers.iter().filter(is_wasm).collect::<Vec<_>>()[..] {
        [layer] => layer.try_into(),
        [] => bail!("it has no {LAYER_TYPE} layer; push it with `hookcell push`, or as FILE:{LAYER_TYPE} with oras"),
        _ => bail!("it has several {LAYER_TYPE} layers, and a plugin is one"),
    }
}

pub struct Artifact<'a> {
    pub wasm: &'a [u8],
    pub config: String,
    pub manifest: String,
}

impl<'a> Artifact<'a> {
    /// Signatures and revocations name the manifest by its digest, so not a byte of it may change between versions.
    pub fn of(name: &Name, plugin: &Plugin, wasm: &'a [u8]) -> Result<Self> {
        let mut config = json!({
            "created": CREATED,
            "architecture": "wasm",
            "os": "wasip1",
            "layerDigests": [format!("sha256:{}", plugin.digest)],
        });
        if Parser::is_component(wasm) {
            config["os"] = "wasip2".into();
            config["component"] = interfaces(wasm)?;
        }
        let config = config.to_string();
        let mut manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": {
                "mediaType": CONFIG_TYPE,
                "digest": format!("sha256:{}", Digest::of(config.as_bytes())),
                "size": config.len(),
            },
            "layers": [{
                "mediaType": LAYER_TYPE,
                "digest": format!("sha256:{}", plugin.digest),
                "size": wasm.len(),
                // `oras pull` saves only a layer that has a title.
                "annotations": { "org.opencontainers.image.title": format!("{name}.wasm") },
            }],
        });
        if let Some(about) = &plugin.manifest {
            manifest["annotations"] = json!({
                "org.opencontainers.image.description": about.description,
                "org.opencontainers.image.version": about.version,
            });
        }
        Ok(Self { wasm, config, manifest: manifest.to_string() })
    }

    /// The digest of its manifest, which is what `cosign sign` signs.
    pub fn digest(&self) -> Digest {
        Digest::of(self.manifest.as_bytes())
    }
}

/// What the outermost component imports and exports.
fn interfaces(wasm: &[u8]) -> Result<Value> {
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok(json!({ "exports": exports, "imports": imports }))
}
