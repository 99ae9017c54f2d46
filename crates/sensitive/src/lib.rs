//! What counts as a secret, and which files control a shell, an agent or hookcell itself.
//!
//! The host and the plugins both use this crate, so the sandbox and the guards cannot disagree.

mod credentials;
mod letters;
mod lists;
mod paths;
mod spelling;
mod written;

pub use credentials::{Credential, IN_BASE64, MARGIN_BYTES, MASK, find_credential, is_credential, mask, mask_start};
pub use lists::{hook_settings_paths, secret_paths, start_up_paths};
pub use paths::PathList;
pub use spelling::{FOLDS, folded};
pub use written::{list_line, path_pattern};

/// This crate's source, which a Rust plugin's project carries along with the SDK.
#[cfg(feature = "source")]
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
