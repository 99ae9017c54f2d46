//! From source to plugin: a module for each language drives that language's own toolchain.

mod c;
mod embedded;
mod folder;
mod go;
mod javascript;
mod manifest;
mod output;
mod python;
mod rust;
mod script;
pub mod template;
pub mod toolchain;

pub use manifest::{MANIFEST_FILE, read_manifest};
pub use output::{build, default_output};
pub use toolchain::Toolchain;
