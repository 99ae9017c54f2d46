//! The commands that add, change and show hooks.

pub mod add;
pub mod inspect;
pub mod list;
pub mod push;
pub mod remove;
pub mod stage;
pub mod update;

pub use crate::setup::typed_source as source;

/// Reads an argument as the config would read that value.
pub fn checked<T: TryFrom<String, Error = String>>(text: &str) -> Result<T, String> {
    text.to_string().try_into()
}
