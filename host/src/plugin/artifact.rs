//! The CNCF Wasm OCI artifact layout: one `application/wasm` layer, and a config that describes it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};
use oci_client::annotations::{
    ORG_OPENCONTAINERS_IMAGE_DESCRIPTION, ORG_OPENCONTAINERS_IMAGE_TITLE, ORG_OPENCONTAINERS_IMAGE_VERSION,
};
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest, OciManifest, WASM_LAYER_MEDIA_TYPE};
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::model::{Digest, Name, Plugin};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
/// A real time would give the same plugin a new manifest at each push, and so part it from its signatures.
const CREATED: &str = "1970-01-01T00:00:00Z";
/// A plugin's OCI manifest takes under a kilobyte, and each signature keeps a copy.
const MAX_MANIFEST_BYTES: usize = 256 << 10;

pub struct Blob {
    pub digest: Digest,
    pub size: u64,
}

impl TryFrom<&OciDescriptor> for Blob {
    type Error = anyhow::Error;

    fn try_from(descriptor: &OciDescriptor) -> Result<Self> {
        let digest = descriptor.digest.clone().try_into().map_err(anyhow::Error::msg)?;
        Ok(Self { digest, size: descriptor.size.try_into()? })
    }
}

pub fn layers(manifest: &str) -> Result<Vec<OciDescriptor>> {
    match serde_json::from_str(manifest).map_err(|_| anyhow!("the registry's answer is not an OCI manifest"))? {
        OciManifest::Image(image) => Ok(image.layers),
        OciManifest::ImageIndex(_) => bail!("it is an index of images, and not a Wasm artifact"),
    }
}

/// The layer of a manifest that is the plugin. There must be no doubt which, as a signature covers them all.
pub fn plugin_layer(manifest: &str) -> Result<Blob> {
    ensure!(manifest.len() <= MAX_MANIFEST_BYTES, "its OCI manifest is larger than {} KiB", MAX_MANIFEST_BYTES >> 10);
    let layers = layers(manifest)?;
    let is_wasm = |layer: &&OciDescriptor| [LAYER_TYPE, WASM_LAYER_MEDIA_TYPE].contains(&layer.media_type.as_str());
    match layers.iter().filter(is_wasm).collect::<Vec<_>>()[..] {
        [layer] => layer.try_into(),
        [] => bail!("it has no {LAYER_TYPE} layer; push it with `hookcell push`, or as FILE:{LAYER_TYPE} with oras"),
        _ => bail!("it has several {LAYER_TYPE} layers, and a plugin is one"),
    }
}

pub struct Artifact {
    pub layer: ImageLayer,
    pub config: Config,
    pub manifest: OciImageManifest,
}

impl Artifact {
    pub fn of(name: &Name, plugin: &Plugin, wasm: &[u8]) -> Result<Self> {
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
        let config = Config::new(config.to_string(), CONFIG_TYPE.into(), None);
        // `oras pull` saves only a layer that has a title.
        let title = [(ORG_OPENCONTAINERS_IMAGE_TITLE.into(), format!("{name}.wasm"))];
        let layer = ImageLayer::new(wasm.to_vec(), LAYER_TYPE.into(), Some(title.into()));
        let about = plugin.manifest.as_ref().map(|manifest| {
            BTreeMap::from([
                (ORG_OPENCONTAINERS_IMAGE_VERSION.into(), manifest.version.clone()),
                (ORG_OPENCONTAINERS_IMAGE_DESCRIPTION.into(), manifest.description.clone()),
            ])
        });
        let mut manifest = OciImageManifest::build(std::slice::from_ref(&layer), &config, about);
        manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
        Ok(Self { layer, config, manifest })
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
