//! The script runtimes in this folder, as data for `hookcell build`.

use include_dir::{Dir, include_dir};

/// What runs inside the Python interpreter, around the author's code.
pub static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/python");

/// What runs inside QuickJS, around the author's code.
pub static JAVASCRIPT: Dir = include_dir!("$CARGO_MANIFEST_DIR/javascript/runtime");
/// The Node program that builds a JavaScript plugin.
pub static JAVASCRIPT_BUILD: Dir = include_dir!("$CARGO_MANIFEST_DIR/javascript/build");
pub const JAVASCRIPT_PACKAGE: &str = include_str!("../javascript/package.json");
pub const JAVASCRIPT_LOCK: &str = include_str!("../javascript/package-lock.json");
