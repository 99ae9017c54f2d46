//! The variables named in the `env` grant.

use super::call::{Result, host};
use crate::bindings::hookcell::plugin::env;

/// `None` if the variable is granted but not set. Unlike [`std::env::var`], this tells a missing grant from that.
pub fn get(name: &str) -> Result<Option<String>> {
    host("env", || env::get(name))
}
