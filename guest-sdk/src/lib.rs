//! The SDKs and project templates in this folder, as data for `hookcell new`.

use include_dir::{Dir, include_dir};

/// The files that a project has in any language.
pub static COMMON_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");
pub static C_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/c/template");
pub static GO_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/go/template");
pub static PYTHON_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/python/template");
pub static RUST_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/rust/template");
pub static TYPESCRIPT_TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/typescript/template");

pub static PYTHON_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/python/hookcell");
pub static RUST_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/rust/src");
pub static TYPESCRIPT_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/typescript/sdk");
