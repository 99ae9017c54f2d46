//! The warnings that several commands give.

use super::terminal;
use crate::config::Saved;
use crate::store::Installation;

pub const NOT_AS_APPROVED: &str = "this project's hookcell.toml is not as approved; run `hookcell trust`";

/// For a command that is about to compile plugins, which is in vain without the cache.
pub fn about_cache(installation: &Installation) {
    if let Err(cause) = &installation.cache {
        terminal::warning(cause);
    }
}

pub fn about_trust(saved: &Saved) {
    if saved.needs_trust {
        terminal::warning(NOT_AS_APPROVED);
    }
}
