//! The Unix sockets named in the `socket` grant.

use super::call::{Result, host};
use crate::bindings::hookcell::plugin::socket;

/// Sends `request` and ends the stream. The reply is all that the server sends before it closes its own.
pub fn call(name: &str, request: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    host("socket", || socket::call(name, request.as_ref()))
}
