//! The plugins inside the binary. The build script lists them from `bundled/`.

use anyhow::{Context, Result};

use crate::model::{Digest, text};

pub struct Bundled {
    pub name: &'static str,
    pub manifest: &'static str,
    pub wasm: &'static [u8],
    sha256: &'static str,
}

pub static ALL: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub fn named(name: &str) -> Result<&'static Bundled> {
    ALL.iter().find(|plugin| plugin.name == name).with_context(|| {
        let names = ALL.iter().map(|plugin| plugin.name);
        match text::closest(name, names.clone()) {
            Some(likely) => format!("there is no builtin:{name}; did you mean builtin:{likely}?"),
            None => format!("there is no builtin:{name}; there are {}", names.collect::<Vec<_>>().join(", ")),
        }
    })
}

impl Bundled {
    pub fn digest(&self) -> Digest {
        self.sha256.to_string().try_into().expect("the build script writes a digest")
    }
}
