//! Finds credentials in text, in one pass: by their own format, or by the name that they are given.

mod bytes;
mod credential;
mod formats;
mod mask;
mod named;
mod placeholder;
mod scanner;
#[cfg(test)]
mod tests;

pub use bytes::IN_BASE64;
pub use credential::Credential;
pub use mask::{MARGIN_BYTES, MASK, find_credential, mask, mask_start};
pub use named::is_credential;
