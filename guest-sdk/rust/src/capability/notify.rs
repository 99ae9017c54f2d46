//! Desktop notifications, under the `notify` grant.

use super::call::{Result, host};
use crate::bindings::hookcell::plugin::notify;

/// Shows plain text under the hook's name. A call may show three.
pub fn send(title: &str, body: &str) -> Result<()> {
    host("notify", || notify::send(title, body))
}
