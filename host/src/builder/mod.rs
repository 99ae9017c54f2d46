//! From source to plugin: a module for each language drives that language's own toolchain.

mod c;
mod embedded;
mod folder;
mod go;
mod javascript;
mod manifest;
mod python;
mod rust;
mod script;
pub mod template;
pub mod toolchain;

pub use folder::build_folder;
pub use manifest::{MANIFEST_FILE, read_manifest};
pub use script::build_script;
pub use toolchain::Toolchain;
