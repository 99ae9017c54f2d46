//! The managed file's `[policy]`: what the hooks of every other layer may be and do.

mod ceiling;
mod containment;
mod rules;
mod source;

pub use rules::{Policy, Untrusted};
pub use source::AllowedSource;
